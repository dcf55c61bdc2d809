// What the user told an agent, to make a rule of or to dismiss, with one key each.
import { act, href, html, toast, useEffect, useRef, useState } from "../../lib/ui.js";
import { takeBack } from "../memories/changes.js";
import { ProjectName } from "../pitfalls/parts.js";

const STEPS = { j: 1, k: -1 };

const reopen = ({ id }) => act("suggestions.dismiss", { id, undo: true }, { done: "Undone." });

async function unlearn(suggestion, { id, memory, change }) {
  const drop = () =>
    change === "added" ? act("forget", { id, revision: memory.revision }) : takeBack(memory);
  if (change === "unchanged" || (await drop())) await reopen(suggestion);
}

const CHOICES = {
  a: { op: "suggestions.accept", done: "Accepted. New sessions are told.", undo: unlearn },
  d: { op: "suggestions.dismiss", done: "Dismissed.", undo: reopen },
};

const cardOf = ({ id }) => document.getElementById(`suggestion-${id}`);

function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top < innerHeight && bottom > 0;
}

/** Listens to the keys, and gives the props that each `Suggestion` needs. */
export function useTriage(suggestions) {
  const [at, setAt] = useState(0);
  const taken = useRef(new Set()).current; // listed until the queue has loaded again
  const undos = useRef([]).current;
  for (const id of taken) if (!suggestions.some((each) => each.id === id)) taken.delete(id);
  const place = Math.min(at, suggestions.length - 1);
  const current = suggestions[place];

  async function choose(suggestion, key) {
    if (taken.has(suggestion.id)) return;
    taken.add(suggestion.id);
    const { op, done, undo } = CHOICES[key];
    const undoOnce = async () => {
      if (!undos.includes(undoOnce)) return toast("That is already undone.");
      undos.splice(undos.indexOf(undoOnce), 1);
      taken.delete(suggestion.id);
      await undo(suggestion, result);
    };
    const { id, project } = suggestion;
    const result = await act(op, { id }, { done, undo: undoOnce, project });
    if (result) undos.push(undoOnce);
    else taken.delete(suggestion.id);
  }

  function onKey(event) {
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.repeat;
    if (isTaken || event.target.closest("input, textarea, select, dialog")) return;
    const key = event.key.toLowerCase();
    if (key === "u") return undos.at(-1)?.();
    if (!current || !(key in CHOICES || key in STEPS)) return;
    // A key never decides about a suggestion that is out of sight.
    if (key in CHOICES && isInSight(cardOf(current))) return choose(current, key);
    const next = suggestions[place + (STEPS[key] ?? 0)] ?? current;
    setAt(suggestions.indexOf(next));
    cardOf(next).focus();
  }
  const latest = useRef();
  latest.current = onKey;
  useEffect(() => {
    const listener = (event) => latest.current(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
  return { current, choose, onFocus: (suggestion) => setAt(suggestions.indexOf(suggestion)) };
}

export function Suggestion({ suggestion, triage: { current, choose, onFocus } }) {
  const { id, text, session, uuid, at, sessions, kind, project } = suggestion;
  const isCurrent = suggestion === current;
  const button = (key, name) =>
    html`<button
      class="small"
      aria-keyshortcuts=${isCurrent ? key : undefined}
      onClick=${() => choose(suggestion, key)}
    >
      ${name} ${isCurrent && html`<kbd aria-hidden="true">${key.toUpperCase()}</kbd>`}
    </button>`;
  return html`<div
    id="suggestion-${id}"
    class="review-suggestion"
    tabindex="-1"
    aria-current=${isCurrent ? "true" : undefined}
    onFocusIn=${() => onFocus(suggestion)}
  >
    <div class="stack tight grow">
      <q class="text">${text}</q>
      <p class="small muted">
        You,${" "}
        <a href=${href("conversations", { session, uuid })}
          >${new Date(at).toLocaleDateString("en", { dateStyle: "medium" })}</a
        >${sessions > 1 && ` · said in ${sessions} sessions`}<${ProjectName} id=${project} />
      </p>
    </div>
    <div class="row">${button("a", `Accept as a ${kind}`)}${button("d", "Dismiss")}</div>
  </div>`;
}

export const TriageKeys = () =>
  html`<span class="small muted review-keys">
    <kbd>J</kbd> next · <kbd>K</kbd> previous · <kbd>U</kbd> undo
  </span>`;
