// Changes that name the revision they are based on, and the question when that is not the latest.
import { call, confirm, html, label, loadStyle, Time } from "../../lib/ui.js";
import { draftOf, FIELDS } from "./draft.js";

await loadStyle("views/memories/clashes.css");

const textsOf = (memory) => ({ ...draftOf(memory), state: memory.forgotten ? "Forgotten" : "" });

function differences(one, other) {
  const [ours, theirs] = [textsOf(one), textsOf(other)];
  return [...FIELDS, "state"].filter((name) => ours[name] !== theirs[name]);
}

/** Asks whether `mine` may prevail over what is stored, with the two side by side. */
export function prevails(mine, stored, { title, action, caption = "Yours" }) {
  const names = new Set(["value", ...differences(mine, stored)]);
  const side = (memory, heading) =>
    html`<section class="stack tight">
      <h3 class="small muted">${heading}</h3>
      ${[...names].map(
        (name) =>
          html`<p class="text">
            <span class="muted">${`${label(name)}: `}</span
            >${String(textsOf(memory)[name]) || html`<em>${name === "state" ? "in use" : "none"}</em>`}
          </p>`,
      )}
    </section>`;
  const body = html`<div class="memory-clash">
    ${side(stored, html`Stored · <${Time} at=${stored.updated} />`)}${side(mine, caption)}
  </div>`;
  return confirm({ title, body, action, danger: true });
}

/** Whether a change may go on although `seen` has since become `now`. */
async function mayGoOn(op, fields, seen, now, action) {
  const title = `“${seen.term.slice(0, 60)}” has changed meanwhile`;
  const theirs = differences(seen, now);
  if (op !== "edit") {
    return !theirs.length || prevails(seen, now, { title, action, caption: "As you saw it" });
  }
  const mine = { ...now, ...fields, forgotten: false };
  const isDisputed = now.forgotten || differences(mine, now).some((name) => theirs.includes(name));
  return !isDisputed || prevails(mine, now, { title, action });
}

/**
 * Runs `op` on a memory as it was `seen`. Gives the memory as it was just before and as it is
 * after, or null if the user lets a later change stand. `action` names the button that goes on.
 */
export async function revise(seen, op, fields, action) {
  const { id, revision, project } = seen;
  try {
    return { before: seen, after: await call(op, { id, revision, ...fields }, { project }) };
  } catch (error) {
    if (error.code !== "clash") throw error;
    let now = await call("show", { id }, { project });
    if (now.revision === revision) throw error; // it is about another memory
    if (now.forgotten ? op === "forget" : op === "unforget") return { before: now, after: now };
    if (!(await mayGoOn(op, fields, seen, now, action))) return null;
    if (now.forgotten && (op === "edit" || op === "confirm")) {
      now = await call("unforget", { id, revision: now.revision }, { project });
    }
    return revise(now, op, fields, action);
  }
}
