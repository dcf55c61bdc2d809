import { catalogue, projectAt } from "../../lib/place.js";
import {
  Badge,
  Field,
  href,
  html,
  Page,
  Problem,
  useDraft,
  useEffect,
  usePlace,
  useRef,
  useState,
  withCode,
} from "../../lib/ui.js";
import { Input, requestFrom } from "./fields.js";
import { dropIfEnded, runs, start } from "./runs.js";

const INSTANCE = "--instance";
const TONES = { writes: "info", destroys: "bad" };

export const Effect = ({ op }) => html`<${Badge} tone=${TONES[op.effect]}>${op.effect}<//>`;

function Progress({ message = "Working…", done, total }) {
  return html`<div class="stack tight" role="status">
    ${total ? html`<progress aria-label="Progress" value=${done} max=${total} />` : html`<progress aria-label="Progress" />`}
    <span class="muted small"
      >${message || "Under way"}${total ? ` (${done} of ${total})` : ""}</span
    >
  </div>`;
}

const Answer = ({ text, data, warning }) =>
  html`<section class="stack" aria-label="Result">
    ${warning && html`<p class="notice warn">${warning}</p>`}
    <pre role="status">${text || "Done."}</pre>
    <details>
      <summary class="muted small">As JSON</summary>
      <pre>${JSON.stringify(data, null, 2)}</pre>
    </details>
  </section>`;

const InstanceOption = ({ value, onChoose }) =>
  html`<${Field} label="Instance to name" hint="As --instance. Most commands need none.">
    <input
      name=${INSTANCE}
      list="commands-instances"
      autocomplete="off"
      value=${value}
      onInput=${({ target }) => onChoose(target.value)}
    />
    <datalist id="commands-instances">
      ${usePlace().instances.map((name) => html`<option value=${name} />`)}
    </datalist>
  <//>`;

/** Where a run is, as a terminal would say it. */
function Whence({ folder, instance }) {
  const project = projectAt(folder);
  const isAbsent = project && !project.has_folder;
  const from = isAbsent ? `${project.name} (no folder)` : html`<code>${folder}</code>`;
  const within = instance
    ? html`, with <code>--instance ${instance}</code>`
    : project && `, in ${project.instance}`;
  return html`<span class="muted small grow">From ${from}${within}</span>`;
}

export function Command({ op, params }) {
  const { folder, instance: shown, working } = usePlace();
  const { where: ran, progress, stop, answer, error, note } = runs.use()[op.name] ?? {};
  const [draft, setDraft] = useDraft(`command ${JSON.stringify(params)}`, null);
  const [typed] = useState(draft);
  // No folder leads to an instance without projects, so `gui --instance` is passed on to it.
  const isGiven = !working && shown === catalogue.get().instance;
  const [named, setNamed] = useState(draft?.[INSTANCE] ?? (isGiven ? shown : ""));
  const where = { folder, instance: (!op.local && named.trim()) || null };
  const outcome = useRef();
  const fields = op.fields.filter(({ name }) => name !== "yes" || op.effect !== "destroys");
  useEffect(() => {
    scrollTo(0, 0);
    return () => dropIfEnded(op);
  }, []);

  useEffect(() => {
    if (ran) outcome.current.scrollIntoView({ block: "nearest" });
  }, [Boolean(progress)]);

  const keep = ({ currentTarget }) => setDraft(Object.fromEntries(new FormData(currentTarget)));
  const run = async (event) => {
    event.preventDefault();
    if (progress) return;
    if (await start(op, where, () => requestFrom(event.target, fields))) setDraft(null);
  };

  return html`<div class="commands-one stack">
    <a class="small" href=${href("commands", { q: params.q })}>← All commands</a>
    <div>
      <${Page}
        title=${op.verb}
        lead=${withCode(op.description.join(" "))}
        actions=${html`<${Effect} op=${op} />`}
      >
        <form class="card stack" onSubmit=${run} onInput=${keep}>
          ${fields.map((field) => html`<${Input} field=${field} given=${params[field.name]} typed=${typed} />`)}
          ${!op.local && html`<${InstanceOption} value=${named} onChoose=${setNamed} />`}
          <div class="row">
            <button class="primary" aria-disabled=${String(Boolean(progress))}>
              ${op.effect === "destroys" ? "Show the plan" : "Run"}
            </button>
            ${progress && !op.local && html`<button type="button" onClick=${stop}>Stop</button>`}
            <${Whence} ...${ran && progress ? ran : where} />
          </div>
        </form>
        <div class="commands-outcome" ref=${outcome}>
          ${progress && html`<${Progress} ...${progress} />`}
          ${error && html`<${Problem} error=${error} />`}
          ${note && html`<p class="notice" role="status">${note}</p>`}
          ${answer && html`<${Answer} ...${answer} />`}
        </div>
        <p class="muted small">In a terminal: <code>${op.example}</code></p>
      <//>
    </div>
  </div>`;
}
