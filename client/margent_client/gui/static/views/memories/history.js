import { html, label, Loaded, Time, useOperation, useState } from "../../lib/ui.js";
import { change } from "./changes.js";

const LATEST = 8;

const asText = (value) => (Array.isArray(value) ? value.join(", ") : String(value ?? ""));

/** Two texts as the words that they start with, those in which they differ, and their ending. */
function compared(before, after) {
  const [old, now] = [before, after].map((text) => text.match(/\s+|\S+/g) ?? []);
  const shortest = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < shortest && old[start] === now[start]) start++;
  while (start + end < shortest && old.at(-1 - end) === now.at(-1 - end)) end++;
  const middle = (words) => words.slice(start, words.length - end);
  const parts = [now.slice(0, start), middle(old), middle(now), now.slice(now.length - end)];
  return parts.map((words) => words.join(""));
}

function Difference({ field, old, new: now }) {
  const [start, removed, added, end] = compared(asText(old), asText(now));
  const marked = [removed && html`<del>${removed}</del>`, added && html`<ins>${added}</ins>`];
  return html`<p class="text">
    <span class="muted">${`${label(field)}: `}</span>${[start, marked, end]}
  </p>`;
}

function Version({ revision, memory }) {
  const isCurrent = revision.id === memory.revision;
  const restore = () => change(memory, "undo", "Restored that version.", { to: revision.id });
  // That it was muted is the revision's own name.
  const changes = revision.changes.filter(
    ({ field }) => field !== "muted" || !revision.change.endsWith("muted"),
  );
  return html`<li class="stack tight">
    <div class="row">
      <strong>${label(revision.change)}</strong>
      ${revision.by_agent && html`<span class="muted">by an agent</span>`}
      <span class="grow muted"><${Time} at=${revision.at} /></span>
      ${
        !isCurrent &&
        !memory.shared &&
        revision.change !== "forgotten" &&
        html`<button class="quiet small" onClick=${restore}>Restore</button>`
      }
    </div>
    ${!revision.parents.length && !isCurrent && html`<p class="text">${revision.value}</p>`}
    ${changes.map((each) => html`<${Difference} ...${each} />`)}
  </li>`;
}

export function History({ memory }) {
  const history = useOperation("history", { id: memory.id });
  const [shown, setShown] = useState(LATEST);
  return html`<section class="stack">
    <h3>History</h3>
    <${Loaded} of=${history}>
      ${({ revisions }) =>
        html`<ol class="memory-history small">
            ${revisions
              .slice(-shown)
              .reverse()
              .map(
                (revision) =>
                  html`<${Version} key=${revision.id} revision=${revision} memory=${memory} />`,
              )}
          </ol>
          ${
            revisions.length > shown &&
            html`<button class="quiet small" onClick=${() => setShown(shown * 4)}>
              Earlier versions
            </button>`
          }`}
    <//>
  </section>`;
}
