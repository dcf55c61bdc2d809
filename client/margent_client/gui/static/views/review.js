import {
  Empty,
  href,
  html,
  Loaded,
  Page,
  plural,
  Section,
  setParams,
  Tabs,
  useOperation,
  usePlace,
  useState,
} from "../lib/ui.js";
import { MemoryDialog } from "./memories/dialog.js";
import { CONCERNS, Gap } from "./review/concern.js";
import { Suggestion, TriageKeys, useTriage } from "./review/suggestion.js";

const BATCH = 20;
// After a large import, comparing everything takes minutes. The rest of the queue does not wait.
const COMPARING_SECONDS = 0.25;
// The most pressing first: its title, and what it means.
const SORTS = {
  secret: ["Secrets", "These seem to hold a secret, which is kept from agents and from sharing."],
  private: ["Private files", "Conversations hold copies of these. No search returns them."],
  conflict: ["Conflicts", "Changed in different ways on two of your machines."],
  stale: ["Stale", "The lines that these rest on have changed. Agents are told so."],
  contradiction: ["Contradictory", "These seem to say the opposite of each other."],
  duplicate: ["Overlapping", "These seem to say the same."],
  same_subject: ["On the same subject", "The newer may overrule the older."],
  suggestion: ["Suggestions", "You told an agent these. Accept one, and every session is told."],
  gap: ["Gaps", "Questions that found no answer, the most asked first."],
  unused: ["Never used", "In 30 days, these answered no question and reached no agent."],
};

const CARDS = { ...CONCERNS, gap: Gap, suggestion: Suggestion };

const keyOf = ({ text, project, mends }) =>
  text ? project + text : mends.map(({ command }) => command).join();

function Queue({ entries, isWhole, chosen, onOpen }) {
  const groups = Object.keys(SORTS)
    .map((sort) => [sort, entries.filter(({ problem }) => problem === sort)])
    .filter(([, found]) => found.length);
  // A sort that has just been cleared gives way to the rest.
  const shown = groups.some(([sort]) => sort === chosen) ? chosen : null;
  const listed = groups.filter(([sort]) => !shown || sort === shown);
  const triage = useTriage(listed.flatMap(([, found]) => found.flatMap((e) => e.suggestion ?? [])));
  if (!groups.length) {
    return html`<${Empty} title=${isWhole ? "Nothing needs review" : "Nothing so far"}>
      Memories that go stale, overlap or conflict come here, and so do questions that had no answer
      and lasting instructions that you gave an agent.
      Meanwhile,${" "}
      <a href=${href("memories")}>look through the memories</a>.
    <//>`;
  }
  const tab = (tab, label, count) => ({
    label,
    count,
    href: href("review", { tab }),
    current: tab === shown,
  });
  const onEdit = (memory, focus) => onOpen({ memory, focus });
  const onAnswer = (text, project) => onOpen({ prefill: { term: text, project } });
  const section = ([sort, found]) =>
    html`<${Section}
      key=${sort}
      title=${SORTS[sort][0]}
      actions=${sort === "suggestion" && html`<${TriageKeys} />`}
    >
      <p class="muted review-meaning">${SORTS[sort][1]}</p>
      <ul class="stack review-entries" aria-label=${SORTS[sort][0]}>
        ${found.map(
          (entry) =>
            html`<li key=${keyOf(entry)} class="card stack">
              <${CARDS[sort]} ...${{ ...entry, onEdit, onAnswer, triage }} />
            </li>`,
        )}
      </ul>
    <//>`;
  return html`<${Tabs}
      label="Sort of concern"
      tabs=${[tab(null, "All", entries.length), ...groups.map(([sort, found]) => tab(sort, SORTS[sort][0], found.length))]}
    />
    ${listed.map(section)}`;
}

const Uncompared = ({ count, progress, onCompare }) =>
  html`<div class="notice info row">
    <span class="grow"
      >${`Yet to be compared for overlaps: ${plural(count, "memory", "memories")}.`}</span
    >
    ${
      progress
        ? html`<progress
            aria-label="Comparing"
            value=${progress.done ?? 0}
            max=${progress.total || 1}
          ></progress>`
        : html`<button class="small" onClick=${onCompare}>Compare now</button>`
    }
  </div>`;

export default function Review({ params }) {
  const limit = Math.max(parseInt(params.limit) || 0, BATCH);
  const asked = { project: usePlace().project?.id, limit };
  const [isThorough, setThorough] = useState(false);
  const [progress, onProgress] = useState(null);
  const seconds = isThorough ? null : COMPARING_SECONDS;
  const review = useOperation("review", { ...asked, seconds }, { onProgress });
  const gaps = useOperation("gaps", asked);
  const [form, setForm] = useState(null);
  const queue = ({ concerns, has_more, uncompared }, { gaps, total }) =>
    html`${uncompared > 0 && html`<${Uncompared} count=${uncompared} progress=${isThorough && (progress ?? {})} onCompare=${() => setThorough(true)} />`}
      <${Queue}
        isWhole=${!uncompared}
        entries=${[...concerns, ...gaps.map((gap) => ({ ...gap, problem: "gap" }))]}
        chosen=${params.tab}
        onOpen=${setForm}
      />
      ${
        (has_more || total > gaps.length) &&
        html`<div class="row">
          <button onClick=${() => setParams({ limit: limit + BATCH }, { replace: true })}>
            Show more
          </button>
          <span class="small muted">More are waiting, and move up as you clear these.</span>
        </div>`
      }`;
  return html`<${Page} title="Review" lead="What needs a person’s eye before agents rely on it.">
    <${Loaded} of=${review}>
      ${(reviewed) => html`<${Loaded} of=${gaps}>${(open) => queue(reviewed, open)}<//>`}
    <//>
    ${form && html`<${MemoryDialog} ...${form} onClose=${() => setForm(null)} />`}
  <//>`;
}
