import { moveByArrows } from "../lib/arrows.js";
import {
  Empty,
  href,
  html,
  Loaded,
  Page,
  plural,
  SearchBox,
  setParams,
  Tabs,
  useEffect,
  useOperation,
  usePlace,
  useRef,
} from "../lib/ui.js";
import { Excerpt, patternOf } from "./search/excerpt.js";
import { groupsOf, titleOf } from "./search/results.js";

const FROM_EACH_SOURCE = 20;
const AT_A_GLANCE = 4;

function Result({ to, title, text, note, isCode, pattern }) {
  const marked = (text) =>
    typeof text === "string" ? html`<${Excerpt} text=${text} pattern=${pattern} />` : text;
  return html`<li class="stack tight">
    ${to && html`<a class="search-title" data-stop href=${to}>${marked(title)}</a>`}
    ${text && html`<p class=${isCode ? "mono" : ""}>${marked(text)}</p>`}
    ${note && html`<div class="row small muted">${note}</div>`}
  </li>`;
}

function Group({ source, results, topic, limit }) {
  const [title, pattern] = [titleOf(source), patternOf(topic)];
  return html`<section class="search-group" aria-label=${title}>
    <h2>${title}</h2>
    <ul class="list">
      ${results.slice(0, limit).map((result) => html`<${Result} ...${result} pattern=${pattern} />`)}
      ${
        results.length > limit &&
        html`<li class="small">
          <a data-stop href=${href("search", { q: topic, tab: source })}
            >${results.length - limit} more in ${title}</a
          >
        </li>`
      }
    </ul>
  </section>`;
}

function Known({ known, topic, chosen }) {
  const groups = groupsOf(known);
  const only = groups.find(({ source }) => source === chosen);
  const total = groups.reduce((sum, { results }) => sum + results.length, 0);
  const tab = (tab, label, count) => ({
    label,
    count,
    href: href("search", { q: topic, tab }),
    current: tab === only?.source,
  });
  const unheard = known.left_out.map(
    ({ source, reason }) => `${titleOf(source)}: left out, ${reason}.`,
  );
  return html`<p class="visually-hidden" role="status">${plural(total, "result")}</p>
    ${unheard.length > 0 && html`<p class="notice warn small">${unheard.join(" ")}</p>`}
    ${
      total
        ? html`<${Tabs}
              label="Sources"
              tabs=${[tab(undefined, "Everything"), ...groups.map(({ source, results }) => tab(source, titleOf(source), results.length))]}
            />
            ${(only ? [only] : groups).map(
              (group) =>
                html`<${Group}
                  key=${group.source}
                  ...${group}
                  topic=${topic}
                  limit=${only ? Infinity : AT_A_GLANCE}
                />`,
            )}`
        : html`<${Empty} title=${unheard.length ? "Nothing found" : "Nothing is known about that"}>
            Try other words,${" "}
            <a href=${href("memories", { q: topic })}>filter the memories</a> by part of a word,
            or${" "} <a href=${href("memories", { new: 1, term: topic })}>write the answer down</a>.
          <//>`
    }`;
}

export default function Search({ params }) {
  const topic = params.q?.trim();
  const { project } = usePlace();
  // Unlike `pulse`, this teaches nothing, so half-typed words do not become gaps.
  const asked = { topic, project: project?.id, limit: FROM_EACH_SOURCE };
  const found = useOperation("find", topic ? asked : null);
  const view = useRef();
  useEffect(() => view.current.querySelector("[type=search]").focus(), []);
  return html`<${Page}
    title="Search"
    lead=${project ? `What Margent knows of ${project.name}.` : "All that Margent knows, in every instance."}
  >
    <div
      class="stack loose search"
      ref=${view}
      aria-busy=${found.loading}
      onKeyDown=${moveByArrows}
    >
      <div class="row search-box" role="search">
        <${SearchBox}
          class="grow"
          label="A topic or a question"
          value=${params.q}
          onSearch=${(q) => setParams({ q }, { replace: true })}
        />
        ${project && html`<a href=${href("search", { q: params.q, project: null })}>Search everywhere</a>`}
      </div>
      ${
        topic
          ? html`<${Loaded} of=${found}
              >${(known) => html`<${Known} known=${known} topic=${topic} chosen=${params.tab} />`}<//
            >`
          : html`<${Empty} title="Ask in your own words">
              One search covers memories, documents, conversations, code and concepts. The arrow
              keys move through the results.
            <//>`
      }
    </div>
  <//>`;
}
