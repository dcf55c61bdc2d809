import { html, loadStyle, number, Section, useColors, useEffect, useRef } from "../../lib/ui.js";
import uPlot from "../../vendor/uplot.js";

await loadStyle("vendor/uplot.css");

const DAY_SECONDS = 86_400;
const [FEWEST_DAYS, MOST_DAYS] = [7, 90];
const HEIGHT = 140;

const milliseconds = (value) => `${number(value)} ms`;
const percent = (value) => `${Math.round(100 * value)}%`;
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
const dayName = (seconds) =>
  new Date(1000 * seconds).toLocaleDateString("en", {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });

/** The first of `lines` gives the headline. */
const CHARTS = [
  {
    title: "Tokens injected",
    section: "hooks",
    lines: { tokens: "Tokens" },
    format: number,
    tick: compact,
    bars: true,
    none: "No hook has run yet.",
  },
  {
    title: "Hook latency, median",
    section: "hooks",
    lines: { median_ms: "p50", p95_ms: "p95" },
    format: milliseconds,
    tick: compact,
    none: "No hook has run yet.",
  },
  {
    title: "Cache hit rate",
    section: "pulse",
    lines: { cache_hit_rate: "Hits" },
    format: percent,
    tick: percent,
    top: 1,
    none: "No agent has asked for a pulse yet.",
  },
];

/** uPlot's columns: each day up to today, and then each figure, null on an idle day. */
function columnsOf(days, names) {
  const today = Math.floor(Date.now() / 1000 / DAY_SECONDS);
  const known = today - Date.parse(Object.keys(days)[0]) / 1000 / DAY_SECONDS + 1;
  const length = Math.min(Math.max(known, FEWEST_DAYS), MOST_DAYS);
  const times = Array.from({ length }, (_, at) => (today - length + 1 + at) * DAY_SECONDS);
  const figures = times.map((time) => days[new Date(1000 * time).toISOString().slice(0, 10)]);
  return [times, ...names.map((name) => figures.map((day) => day?.[name] ?? null))];
}

function optionsFor({ lines, format, tick, bars, top }, colors) {
  const axis = { stroke: colors.muted, font: "11px system-ui, sans-serif", ticks: { show: false } };
  const series = Object.values(lines).map((label, at) => {
    const stroke = at ? colors.info : colors.accent;
    const drawn = bars
      ? { paths: uPlot.paths.bars({ size: [0.65, 24] }), fill: stroke, points: { show: false } }
      : { width: 1.75, spanGaps: true, points: { show: true, size: 4, fill: stroke } };
    return { label, stroke, value: (_, value) => (value == null ? "–" : format(value)), ...drawn };
  });
  return {
    tzDate: (seconds) => uPlot.tzDate(new Date(1000 * seconds), "UTC"),
    padding: [8, 8, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { range: (_, first, last) => [first - DAY_SECONDS / 2, last + DAY_SECONDS / 2] },
      y: { range: (_, __, highest) => [0, top ?? (1.1 * highest || 1)] },
    },
    axes: [
      {
        ...axis,
        size: 28,
        gap: 9,
        space: 60,
        grid: { show: false },
        incrs: [1, 2, 4, 7, 14, 30].map((days) => days * DAY_SECONDS),
        values: (_, times) => times.map(dayName),
      },
      {
        ...axis,
        size: 40,
        grid: { stroke: colors.line, width: 1 },
        values: (_, values) => values.map(tick),
      },
    ],
    series: [{ label: "Day", value: (_, time) => (time ? dayName(time) : "–") }, ...series],
  };
}

function Plot({ chart, days }) {
  const box = useRef();
  const colors = useColors("accent", "info", "muted", "line");
  const columns = columnsOf(days, Object.keys(chart.lines));
  useEffect(() => {
    const element = box.current;
    const size = () => ({ width: element.clientWidth, height: HEIGHT });
    const plot = new uPlot({ ...optionsFor(chart, colors), ...size() }, columns, element);
    const last = columns[1].findLastIndex((value) => value != null);
    const showLatest = () => last >= 0 && plot.setLegend({ idx: last });
    plot.hooks.draw = [showLatest];
    plot.over.addEventListener("mouseleave", showLatest);
    const observer = new ResizeObserver(() => plot.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [colors, JSON.stringify(columns)]);
  return html`<div ref=${box} class="overview-plot"></div>`;
}

function Chart({ chart, section: { figures, days } }) {
  const [since] = Object.keys(days);
  const headline = figures[Object.keys(chart.lines)[0]];
  return html`<figure class="card stack tight">
    <figcaption class="stack tight">
      <span class="muted small">${chart.title}</span>
      <span class="overview-figure">${since ? chart.format(headline) : "–"}</span>
    </figcaption>
    ${since ? html`<${Plot} chart=${chart} days=${days} />` : html`<p class="muted">${chart.none}</p>`}
  </figure>`;
}

export function Activity({ sections }) {
  const named = Object.fromEntries(sections.map((section) => [section.name, section]));
  if (!CHARTS.some(({ section }) => Object.keys(named[section].days).length)) return null;
  return html`<${Section} title="Day by day">
    <div class="grid">
      ${CHARTS.map((chart) => html`<${Chart} chart=${chart} section=${named[chart.section]} />`)}
    </div>
  <//>`;
}
