// Todos and findings, which differ only in name.
import { act, Elsewhere, Empty, html, Loaded, Time, useDraft } from "../../lib/ui.js";

const NOTES = {
  todo: {
    prompt: "Something to do later",
    empty: ["Nothing left to do", "Add a todo above, or ask your agent to note one."],
  },
  finding: {
    prompt: "Something you noticed",
    empty: [
      "No open findings",
      "Agents note here what they notice on the way to something else. You can too.",
    ],
  },
};

function NewNote({ kind }) {
  const [text, setText] = useDraft(`new ${kind}`);
  const add = async (event) => {
    event.preventDefault();
    setText("");
    if (!(await act(kind, { text }))) setText((typed) => typed || text);
  };
  return html`<form class="row" onSubmit=${add}>
    <input
      class="grow"
      required
      aria-label="New ${kind}"
      placeholder=${NOTES[kind].prompt}
      value=${text}
      onInput=${({ target }) => setText(target.value)}
    />
    <button class="primary">Add ${kind}</button>
  </form>`;
}

function Note({ kind, note }) {
  const mark = (isDone, options) => act(`${kind}.done`, { id: note.id, undo: !isDone }, options);
  // The box shows what is stored, so it changes only once the daemon has answered.
  const toggle = (event) => {
    event.preventDefault();
    mark(!note.done, { done: note.done ? "Open again." : "Done.", undo: () => mark(note.done) });
  };
  return html`<li class="todos-note">
    <input
      type="checkbox"
      aria-labelledby="note-${note.id}"
      checked=${note.done}
      onClick=${toggle}
    />
    <div class="stack tight">
      <p id="note-${note.id}" class="text">${note.text}</p>
      <div class="row small muted">
        ${note.source && html`<code>${note.source}</code>`}
        <span>${note.project ?? "every project"} · <${Time} at=${note.created} /></span>
      </div>
    </div>
  </li>`;
}

export function Notes({ kind, listed, onMore }) {
  const [title, advice] = NOTES[kind].empty;
  const list = ({ total, [`${kind}s`]: notes }) =>
    notes.length
      ? html`<ul class="list">
            ${notes.map((note) => html`<${Note} key=${note.id} kind=${kind} note=${note} />`)}
          </ul>
          ${total > notes.length && html`<div><button onClick=${onMore}>Show more</button></div>`}`
      : html`<${Empty} title=${title}>${advice}<${Elsewhere} of="${kind}s" /><//>`;
  return html`<${NewNote} kind=${kind} /><${Loaded} of=${listed}>${list}<//>`;
}
