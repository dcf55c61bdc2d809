// What a change to a file or a symbol would reach.
import {
  Elsewhere,
  Empty,
  href,
  html,
  Loaded,
  navigate,
  plural,
  Section,
  setParams,
  useCallback,
  useEffect,
  useMemo,
  useOperation,
} from "../../lib/ui.js";
import { Canvas } from "./canvas.js";
import { FocusBox } from "./focus.js";
import { Groups, Related } from "./impact-lists.js";
import { drawingOf, groupsOf } from "./impact-model.js";
import { breakable } from "./row.js";

const SCAN_POLL_MS = 1500;

const LEGEND = {
  direct: "Uses it directly",
  transitive: "Reached through others",
  test: "Tests",
  possible: "Only the name matches",
};

const targetOf = ({ file, name }) => `${file}::${name}`;

const SUGGEST = {
  op: "code.find",
  fields: (name) => ({ name, limit: 12 }),
  options: ({ definitions }) => [
    ...definitions.map(targetOf),
    ...definitions.map((each) => each.file),
  ],
};

/** Asks again until the scan that is running has ended. */
function useWhileScanning(op, fields) {
  const answer = useOperation(op, fields);
  useEffect(() => {
    if (!answer.data?.scanning) return;
    const timer = setTimeout(answer.reload, SCAN_POLL_MS);
    return () => clearTimeout(timer);
  }, [answer.data]);
  return answer;
}

const NotScanned = () =>
  html`<${Empty} title="No code has been scanned here" command="margent scan .">
    <a href=${href("commands", { op: "scan" })}>Scan a project</a>, or choose one in the margin.
    <${Elsewhere} of="code_files" />
  <//>`;

const Central = ({ file, importers, names }) =>
  html`<li class="card stack tight">
    <a class="mono" href=${href("graphs", { target: file })}>${breakable(file)}</a>
    <span class="muted small"
      >${[plural(importers, "importer"), names.slice(0, 3).join(", ")].filter(Boolean).join(" · ")}</span
    >
  </li>`;

function Starts() {
  const central = useWhileScanning("code.map", { budget: 400 });
  if (central.data?.scanning)
    return html`<p class="notice" role="status">The project is being scanned…</p>`;
  if (central.error?.code === "not_scanned" || central.data?.total === 0)
    return html`<${NotScanned} />`;
  return html`<${Section} title="Start from a file that much depends on">
    <${Loaded} of=${central}>
      ${({ files }) =>
        html`<ul class="grid graph-starts">
          ${files.slice(0, 12).map(Central)}
        </ul>`}
    <//>
  <//>`;
}

function Candidates({ candidates }) {
  if (!candidates.length) {
    return html`<${Empty} title="No file or symbol has that name">
      Type a part of a name to get suggestions, or${" "}
      <a href=${href("graphs")}>start from a central file</a>.
    <//>`;
  }
  return html`<${Section} title="Which one do you mean?">
    <ul class="list">
      ${candidates.slice(0, 100).map(
        (each) =>
          html`<li class="row">
            <a class="text" href=${href("graphs", { target: targetOf(each), in: each.project })}
              >${each.name}</a
            >
            <span class="muted small"
              >${breakable(`${each.kind} in ${each.project}: ${each.file}`)}</span
            >
          </li>`,
      )}
    </ul>
  <//>`;
}

function Reach({ reach, chosen }) {
  const [{ file, symbols }] = reach.changed;
  const subject = symbols[0] ?? file.split("/").at(-1);
  const groups = useMemo(() => groupsOf(reach), [reach]);
  const draw = useCallback((width) => drawingOf(subject, groups, width), [groups]);
  const choose = (group) => setParams({ group }, { replace: true });
  const summary =
    `A change to ${subject} reaches ${plural(reach.direct.length, "file")} directly` +
    ` and ${plural(reach.transitive.length, "more", "more")} through others.`;
  if (!groups.length) {
    return html`<${Empty} title="The graph shows no dependent of ${subject}">
      ${["Any text that names it is listed below.", ...reach.implicit, ...reach.unread].join(" ")}
    <//>`;
  }
  return html`<p role="status">${summary}</p>
    <div class="graph-layout">
      <${Canvas}
        draw=${draw}
        legend=${LEGEND}
        description=${summary}
        chosen=${chosen}
        onChoose=${(node) => choose(node?.id)}
      />
      <${Groups} groups=${groups} chosen=${chosen} onChoose=${choose} />
    </div>`;
}

function Answer({ target, project, chosen }) {
  const impact = useWhileScanning("code.dependents", { target, project });
  // Looking for mentions takes longer, and the graph need not wait for it.
  const isReady = impact.data?.changed.length && !impact.data.scanning;
  const whole = useOperation("impact", isReady ? { target, project } : null);
  return html`<${Loaded} of=${impact}>
    ${(reach) =>
      html`${reach.scanning && html`<p class="notice warn">A scan is still running, so this may lack something.</p>`}
      ${
        reach.changed.length
          ? html`<${Reach} reach=${reach} chosen=${chosen} />
              <${Loaded} of=${whole}>${(data) => html`<${Related} reach=${data} />`}<//>`
          : html`<${Candidates} candidates=${reach.candidates} />`
      }`}
  <//>`;
}

export const Impact = ({ params: { target, in: project, group } }) =>
  html`<${FocusBox}
      label="A file, a symbol, or FILE::SYMBOL"
      value=${target}
      suggest=${SUGGEST}
      onFocus=${(target) => navigate("graphs", { target })}
    />
    ${
      target
        ? html`<${Answer}
            key=${[target, project].join()}
            target=${target}
            project=${project}
            chosen=${group}
          />`
        : html`<${Starts} />`
    }`;
