import { moveByArrows } from "../lib/arrows.js";
import {
  Elsewhere,
  Empty,
  href,
  html,
  label,
  Loaded,
  Page,
  Pager,
  plural,
  SearchBox,
  setParams,
  Tabs,
  useEffect,
  useOperation,
  usePlace,
  useRef,
} from "../lib/ui.js";
import { Detail } from "./memories/detail.js";
import { MemoryDialog } from "./memories/dialog.js";
import { FIELDS } from "./memories/draft.js";
import { Byline, isUntitled, KINDS } from "./memories/parts.js";

const PAGE_SIZE = 40;
const STATES = {
  stale: ["Nothing is stale", "A memory turns stale when the lines of its source change."],
  muted: ["Nothing is muted", "Mute a memory to keep it without hooks bringing it up."],
  forgotten: ["Nothing is forgotten", "What you forget waits here until you erase it."],
};
// With `new`, these fill the form. Only `kind` and `category` are filters too.
const WITHOUT_FORM = Object.fromEntries(
  ["new", ...FIELDS]
    .filter((name) => name !== "kind" && name !== "category")
    .map((name) => [name, null]),
);

const narrow = (changes, options) => setParams({ ...changes, page: null }, options);

function Filters({ params, state }) {
  const tab = (name) => ({
    label: label(name ?? "all"),
    href: href("memories", { ...params, tab: name, page: null, id: null }),
    current: name === state,
  });
  return html`<div class="row">
      <${SearchBox}
        class="grow"
        label="Filter memories"
        maxlength="1000"
        value=${params.q}
        onSearch=${(q) => narrow({ q }, { replace: true })}
      />
      <select
        aria-label="Only this kind"
        value=${params.kind ?? ""}
        onChange=${({ target }) => narrow({ kind: target.value })}
      >
        <option value="">All kinds</option>
        ${KINDS.map((kind) => html`<option value=${kind}>${label(kind)}s</option>`)}
      </select>
      ${
        params.category &&
        html`<button
          class="memories-chip"
          title="Show every category"
          onClick=${() => narrow({ category: null })}
        >
          ${params.category} ×
        </button>`
      }
    </div>
    <${Tabs} label="State" tabs=${[null, ...Object.keys(STATES)].map(tab)} />`;
}

const Row = ({ memory, params }) =>
  html`<li>
    <a
      class="stack tight"
      data-stop
      data-id=${memory.id}
      href=${href("memories", { ...params, id: memory.id })}
      aria-current=${memory.id === params.id ? "true" : undefined}
    >
      <strong class="memories-gist">${memory.term}</strong>
      ${!isUntitled(memory) && html`<span class="memories-gist">${memory.value}</span>`}
      <${Byline} memory=${memory} />
    </a>
  </li>`;

function Nothing({ params, state }) {
  if (params.q || params.kind || params.category || params.page) {
    return html`<${Empty} title="No memory matches">
      <a href=${href("memories")}>Clear the filters</a>
      ${params.q && html`, or <a href=${href("search", { q: params.q })}>search everything</a>`}
    <//>`;
  }
  if (state) return html`<${Empty} title=${STATES[state][0]}>${STATES[state][1]}<//>`;
  return html`<${Empty} title="No memories yet" command="margent rules import .">
    <a href=${href("memories", { new: 1 })}>Write the first one</a>, ask your agent to remember
    something, or bring in the rule files that you have.
    <${Elsewhere} of="memories" />
  <//>`;
}

/** When a memory is closed, the keyboard goes back to its row. */
function useFocusReturn(id) {
  const last = useRef();
  useEffect(() => {
    if (!id && last.current)
      document.querySelector(`[data-id="${CSS.escape(last.current)}"]`)?.focus();
    last.current = id;
  }, [id]);
}

export default function Memories({ params }) {
  const { project } = usePlace();
  const page = Math.max(parseInt(params.page) || 1, 1);
  const state = Object.hasOwn(STATES, params.tab) ? params.tab : null;
  const listed = useOperation("list", {
    text: params.q,
    kind: params.kind,
    category: params.category,
    project: project?.id,
    ...(state && { [state]: true }),
    offset: (page - 1) * PAGE_SIZE,
    limit: PAGE_SIZE,
  });
  useFocusReturn(params.id);
  const turnTo = (page) => setParams({ page: page > 1 && page });
  const rows = ({ total, memories }) =>
    memories.length
      ? html`<p class="small muted" role="status">
            ${plural(total, "memory", "memories")}, newest first
          </p>
          <ul class="memories-rows" aria-label="Memories">
            ${memories.map((memory) => html`<${Row} key=${memory.id} memory=${memory} params=${params} />`)}
          </ul>
          <${Pager} page=${page} size=${PAGE_SIZE} total=${total} onPage=${turnTo} />`
      : html`<${Nothing} params=${params} state=${state} />`;

  return html`<${Page}
    title="Memories"
    lead="What your agents are told, in your words and theirs."
    actions=${html`<button class="primary" onClick=${() => setParams({ new: 1 })}>New memory</button>`}
  >
    <div class="memories-panes">
      <div class="stack memories-list" aria-busy=${listed.loading} onKeyDown=${moveByArrows}>
        <${Filters} params=${params} state=${state} />
        <${Loaded} of=${listed}>${rows}<//>
      </div>
      ${params.id && html`<${Detail} key=${params.id} id=${params.id} onClose=${() => setParams({ id: null })} />`}
    </div>
    ${
      params.new &&
      html`<${MemoryDialog}
        prefill=${params}
        onSaved=${({ id }) => setParams({ id }, { replace: true })}
        onClose=${() => setParams(WITHOUT_FORM, { replace: true })}
      />`
    }
  <//>`;
}
