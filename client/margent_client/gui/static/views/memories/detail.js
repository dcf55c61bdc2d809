// One memory in full, with all that can be done to it.
import {
  href,
  html,
  Loaded,
  number,
  Time,
  useEffect,
  useOperation,
  useRef,
  useState,
} from "../../lib/ui.js";
import { Source } from "../conversations/source.js";
import { bringBack, erase, forget, toggleMute, vouchFor } from "./changes.js";
import { MemoryDialog } from "./dialog.js";
import { History } from "./history.js";
import { Matches } from "./matches.js";
import { isUntitled, Marks } from "./parts.js";
import { SourceNow } from "./source.js";

const codes = (texts) =>
  texts.length > 0 &&
  html`<div class="row">${texts.map((text) => html`<code>${text}</code>`)}</div>`;

function Particulars({ memory }) {
  const rows = {
    Source: memory.source && html`<${Source} source=${memory.source} />`,
    Paths:
      memory.paths.length > 0 &&
      html`${codes(memory.paths)}<${Matches} globs=${memory.paths} project=${memory.project} />`,
    Commands: codes(memory.commands),
    Cues: memory.cues.length > 0 && memory.cues.map((cue) => html`<p>${cue}</p>`),
    Holds: memory.hold && "The first edit made without having seen it is denied",
    Forbids: memory.forbid && codes([memory.forbid]),
    Category:
      memory.category &&
      html`<a href=${href("memories", { category: memory.category })}>${memory.category}</a>`,
    Weight: memory.weight !== 1 && number(memory.weight),
    For: memory.project ?? "Every project",
    Stored: html`<${Time}
        at=${memory.created}
      />${memory.origin === "agent" ? ", by an agent" : ""}`,
    Id: codes([memory.id]),
  };
  return html`<dl class="memory-particulars small">
    ${Object.entries(rows).map(
      ([name, shown]) =>
        shown &&
        html`<dt>${name}</dt>
          <dd>${shown}</dd>`,
    )}
  </dl>`;
}

const Standing = ({ memory }) => html`
  ${
    memory.stale &&
    html`<div class="notice warn row">
        <span class="grow">May no longer hold: ${memory.stale_reason}.</span>
        ${!memory.shared && !memory.forgotten && html`<button class="small" onClick=${() => vouchFor(memory)}>It still holds</button>`}
      </div>
      <${SourceNow} memory=${memory} />`
  }
  ${
    memory.shared &&
    html`<p class="notice info">
      Shared with the team in <span class="mono">${memory.shared}</span>. Edit or delete that file
      to change it.
    </p>`
  }
`;

function Actions({ memory, onEdit, onGone }) {
  const mute = html`<button onClick=${() => toggleMute(memory)}>
    ${memory.muted ? "Unmute" : "Mute"}
  </button>`;
  if (memory.shared) return !memory.forgotten && mute;
  if (memory.forgotten) {
    return html`<button onClick=${() => bringBack(memory)}>Bring back</button>
      <button onClick=${async () => (await erase(memory)) && onGone()}>Erase for good</button>`;
  }
  return html`<button onClick=${onEdit}>Edit</button>${mute}
    <button onClick=${() => forget(memory)}>Forget</button>`;
}

export function Detail({ id, onClose }) {
  const shown = useOperation("show", { id });
  const [edited, setEdited] = useState(null);
  const panel = useRef();
  useEffect(() => {
    const hasReplacedTheList = getComputedStyle(panel.current).position === "static";
    if (hasReplacedTheList) panel.current.scrollIntoView();
    panel.current.focus({ preventScroll: true });
  }, []);
  const closeOnEscape = ({ key, target }) => {
    if (key === "Escape" && !target.closest("dialog")) onClose();
  };
  return html`<article
    class="card stack memory-detail"
    aria-label="Memory"
    tabindex="-1"
    ref=${panel}
    onKeyDown=${closeOnEscape}
  >
    <div class="row">
      <div class="row grow">${shown.data && html`<${Marks} memory=${shown.data} />`}</div>
      <button class="quiet small" onClick=${onClose}>Close</button>
    </div>
    <${Loaded} of=${shown}>
      ${(memory) => html`
        <h2 class="text">${memory.term}</h2>
        ${!isUntitled(memory) && html`<p class="text">${memory.value}</p>`}
        <${Standing} memory=${memory} />
        <div class="row">
          <${Actions} memory=${memory} onEdit=${() => setEdited(memory)} onGone=${onClose} />
        </div>
        <${Particulars} memory=${memory} />
        <${History} memory=${memory} />
      `}
    <//>
    ${edited && html`<${MemoryDialog} memory=${edited} onClose=${() => setEdited(null)} />`}
  </article>`;
}
