// One click stores a passage. A note then offers a better term, as a browser's bookmark does.
import {
  Field,
  href,
  html,
  toast,
  useDraft,
  useLayoutEffect,
  useRef,
  useState,
} from "../../lib/ui.js";
import { change, remember } from "../memories/changes.js";
import { sourceOf } from "./source.js";

const TERM_CHARS = 160;

/** The passage itself or, of a long one, its first sentence or words. */
function termOf(text) {
  const line = text.trim().replace(/\s+/g, " ");
  if (line.length <= TERM_CHARS) return line;
  const start = line.slice(0, TERM_CHARS).toWellFormed();
  return start.match(/^.{20,}?[.!?](?= )/)?.[0] ?? start.replace(/ \S*$/, "");
}

/** The part of the selection that lies inside the element. */
export function selectedIn(element) {
  const selection = getSelection();
  if (!selection.rangeCount || !selection.containsNode(element, true)) return "";
  const part = selection.getRangeAt(0).cloneRange();
  if (!element.contains(part.startContainer)) part.setStart(element, 0);
  if (!element.contains(part.endContainer)) part.setEnd(element, element.childNodes.length);
  return String(part).trim();
}

function Stored({ memory, message, undo, onClose }) {
  const form = useRef();
  const [typed, setTyped] = useDraft(`term ${memory.id}`, memory.term);
  useLayoutEffect(() => {
    form.current.showPopover();
    form.current.elements.term.select();
  }, []);
  const close = () => form.current?.hidePopover();
  const rename = async (event) => {
    event.preventDefault();
    const term = typed.trim();
    if (term !== memory.term && !(await change(memory, "edit", "Saved.", { term }))) return;
    setTyped(null);
    close();
  };
  return html`<form
    class="card stack talk-stored"
    role="dialog"
    aria-label=${message}
    popover="auto"
    ref=${form}
    onToggle=${({ newState }) => newState === "closed" && onClose()}
    onSubmit=${rename}
  >
    <p>${message} <a href=${href("memories", { id: memory.id })}>Open it</a></p>
    <${Field} label="Term">
      <input
        name="term"
        required
        autofocus
        maxlength="1000"
        value=${typed}
        onInput=${({ target }) => setTyped(target.value)}
      />
    <//>
    <div class="row end">
      ${undo && html`<button type="button" onClick=${() => undo().then(close)}>Undo</button>`}
      <button class="primary">Done</button>
    </div>
  </form>`;
}

/** A function that stores a passage of the session, and the note about the latest. */
export function useRemembering(session) {
  const [stored, setStored] = useState(null);
  const keep = async ({ text, at, uuid, as: kind = "fact" }) => {
    const source = sourceOf(session.id, at, uuid);
    const fields = { kind, term: termOf(text), value: text, source };
    try {
      setStored(await remember(fields, session.project_id));
    } catch (error) {
      toast(error.message, { tone: "bad" });
    }
  };
  const onClose = () => setStored((latest) => (latest === stored ? null : latest));
  return [keep, stored && html`<${Stored} key=${stored} ...${stored} onClose=${onClose} />`];
}
