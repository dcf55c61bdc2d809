// #/pitfalls?tab=retired lists those of one state, and ?id=&of= opens at one of a project.
import {
  act,
  Badge,
  Empty,
  href,
  html,
  Loaded,
  Page,
  plural,
  Tabs,
  useEffect,
  useOperation,
  usePlace,
  useRef,
} from "../lib/ui.js";
import { ProjectName, tally, withSpans } from "./pitfalls/parts.js";

const EVERY = 100_000;
// Each state's title, and what it means.
const STATES = {
  active: ["Active", "When one fails again, the agent hears what worked. Sessions start with the commonest."],
  retired: ["Retired", "The failing form has worked since. These return if it fails again."],
  dismissed: ["Dismissed", "Agents are never told of these."],
};

const stateOf = ({ dismissed, retired }) =>
  dismissed ? "dismissed" : retired ? "retired" : "active";

function setDismissed(pitfall, isDismissed) {
  const fields = { id: pitfall.id, project: pitfall.project, undo: !isDismissed };
  return act("pitfalls.dismiss", fields, {
    done: isDismissed ? "Dismissed. Agents are no longer told." : "Brought back.",
    undo: () => setDismissed(pitfall, !isDismissed),
  });
}

const Case = ({ session, call, at, command, worked, was_told }) =>
  html`<li class="stack tight">
    <div class="row small">
      <a href=${href("conversations", { session, call })}>
        ${new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })}
      </a>
      ${was_told && html`<${Badge} tone="warn">after being told<//>`}
    </div>
    <dl class="pitfalls-facts small">
      <dt>Failed</dt>
      <dd><code>${command}</code></dd>
      ${
        worked &&
        html`<dt>Worked</dt>
          <dd><code>${worked}</code></dd>`
      }
    </dl>
  </li>`;

function Pitfall({ pitfall, isSought }) {
  const { command, error, cure, failures, sessions, evidence, dismissed, project } = pitfall;
  const card = useRef();
  useEffect(() => void (isSought && card.current.scrollIntoView({ block: "start" })), [isSought]);
  const extent = `${plural(failures, "failure")} in ${plural(sessions, "session")}`;
  return html`<li ref=${card} class="card stack" aria-current=${isSought ? "true" : undefined}>
    <div class="row">
      <h2 class="grow mono">${command}</h2>
      <button class="small" onClick=${() => setDismissed(pitfall, !dismissed)}>
        ${dismissed ? "Bring back" : "Dismiss"}
      </button>
    </div>
    <dl class="pitfalls-facts">
      <dt>Error</dt>
      <dd>${error}</dd>
      <dt>Then</dt>
      <dd>${withSpans(cure)}</dd>
    </dl>
    <details open=${isSought}>
      <summary class="small muted">
        ${`${extent} · ${tally(pitfall)}`}<${ProjectName} id=${project} />
      </summary>
      <ul class="list" aria-label="Evidence">
        ${evidence.map((each) => html`<${Case} ...${each} />`)}
      </ul>
      ${failures > evidence.length && html`<p class="small muted">These are the latest.</p>`}
    </details>
  </li>`;
}

function Listing({ pitfalls, params }) {
  if (!pitfalls.length) {
    return html`<${Empty} title="No pitfalls yet">
      One is learnt when an agent’s command fails and another way to run it works. Past
      conversations count too:${" "}
      <a href=${href("commands", { op: "index-chat" })}>index them</a>.
    <//>`;
  }
  const sought = pitfalls.find(({ id, project }) => id === params.id && project === params.of);
  const shown = Object.hasOwn(STATES, params.tab) ? params.tab : stateOf(sought ?? {});
  const having = (state) => pitfalls.filter((each) => stateOf(each) === state);
  const tabs = Object.entries(STATES).map(([tab, [label]]) => ({
    label,
    count: having(tab).length,
    href: href("pitfalls", { tab }),
    current: tab === shown,
  }));
  const card = (each) =>
    html`<${Pitfall} key=${each.project + each.id} pitfall=${each} isSought=${each === sought} />`;
  return html`<${Tabs} label="State" tabs=${tabs} />
    <p class="muted">${STATES[shown][1]}</p>
    ${
      having(shown).length
        ? html`<ul class="stack pitfalls-list" aria-label="Pitfalls">
            ${having(shown).map(card)}
          </ul>`
        : html`<${Empty} title="None is ${shown}" />`
    }`;
}

export default function Pitfalls({ params }) {
  const found = useOperation("pitfalls", { project: usePlace().project?.id, all: true, limit: EVERY });
  return html`<${Page} title="Pitfalls" lead="Commands that agents got wrong, and what worked next.">
    <${Loaded} of=${found}>
      ${({ pitfalls }) => html`<${Listing} pitfalls=${pitfalls} params=${params} />`}
    <//>
  <//>`;
}
