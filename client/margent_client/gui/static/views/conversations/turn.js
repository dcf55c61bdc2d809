// One turn, with what Margent injected in its margin.
import { Markdown } from "../../lib/markdown.js";
import { href, html, label, plural, useEffect, useRef } from "../../lib/ui.js";
import { selectedIn } from "./remembering.js";
import { clockOf, speakerOf } from "./wording.js";

const OCCASIONS = {
  SessionStart: "at the start",
  SubagentStart: "as the subagent began",
  UserPromptSubmit: "with the prompt",
  PreToolUse: "before the tool",
  PostToolUse: "after the tool",
  PostToolUseFailure: "after the tool failed",
};
const LISTS = { todo: "todos", pitfall: "pitfalls" };
const FOLDED_FROM_CHARS = 160;

const factsOf = ({ kind, tokens, event }) => [
  label(kind),
  tokens && plural(tokens, "token"),
  OCCASIONS[event] ?? event,
];

function Subject({ id, kind, title }) {
  if (kind === "erased") return "A memory that has been erased";
  if (kind === "guard") return html`<span class="talk-stop">${title}</span>`;
  if (!id) return "A notice from Margent";
  const to = LISTS[kind] ? href(LISTS[kind]) : href("memories", { id });
  return html`<a href=${to}>${title}</a>`;
}

export const Notes = ({ injections }) =>
  html`<ul class="talk-notes" aria-label="Injected by Margent">
    ${injections.map(
      (note) =>
        html`<li>
          <p class="talk-subject"><${Subject} ...${note} /></p>
          ${note.value && html`<p>${note.value}</p>`}
          <p class="muted">Why: ${note.reason}</p>
          <p class="muted">${factsOf(note).filter(Boolean).join(" · ")}</p>
        </li>`,
    )}
  </ul>`;

function Words({ turn: { kind, text }, isOpen }) {
  if (kind === "assistant" || kind === "sidechain") return html`<${Markdown} text=${text} />`;
  if (kind === "human" || text.length < FOLDED_FROM_CHARS) return html`<p class="text">${text}</p>`;
  return html`<details open=${isOpen}>
    <summary>${text.slice(0, FOLDED_FROM_CHARS)}</summary>
    <pre>${text}</pre>
  </details>`;
}

export function Turn({ turn, session, isSought, remember }) {
  const row = useRef();
  const words = useRef();
  useEffect(() => {
    if (!isSought) return;
    row.current.focus({ preventScroll: true });
    row.current.scrollIntoView({
      block: row.current.offsetHeight < innerHeight ? "center" : "start",
    });
  }, [isSought]);
  const keep = () => remember({ ...turn, text: selectedIn(words.current) || turn.text });
  return html`<li
    class="talk-turn ${turn.kind}"
    ref=${row}
    tabindex="-1"
    aria-current=${isSought ? "true" : undefined}
  >
    <div class="talk-said">
      <div class="row small">
        <strong>${turn.kind === "tool_call" ? turn.tool : speakerOf(turn)}</strong>
        <a
          class="talk-time"
          title="A link to this turn"
          href=${href("conversations", { session, uuid: turn.uuid })}
        >
          ${clockOf(turn.at)}
        </a>
        <button
          class="quiet small"
          title="Make a memory of this turn, or of the text selected in it"
          onClick=${keep}
        >
          Remember
        </button>
      </div>
      <div class="talk-words" ref=${words}><${Words} turn=${turn} isOpen=${isSought} /></div>
    </div>
    ${turn.injections.length > 0 && html`<${Notes} injections=${turn.injections} />`}
  </li>`;
}
