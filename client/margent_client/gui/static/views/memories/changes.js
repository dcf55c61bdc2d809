// Changes to a memory, each with a toast that can take it back.
import { act, askFirst, call, toast } from "../../lib/ui.js";
import { prevails, revise } from "./clashes.js";

const OUTCOMES = {
  added: "Remembered.",
  edited: "Updated the memory with this term.",
  superseded: "Replaced the earlier value of this term.",
  reinforced: "Reinforced a preference that says the same.",
  unchanged: "That was already stored.",
};
const OVERRULINGS = { edit: "Save mine", forget: "Forget it anyway", undo: "Go back anyway" };

/** As `revise`, and then says so with an Undo. Gives the memory, or null if nothing was done. */
export async function save(memory, op, done, fields = {}) {
  const revised = await revise(memory, op, fields, OVERRULINGS[op] ?? "Go on anyway");
  if (!revised) return null;
  const { before, after } = revised;
  toast(done, after.revision === before.revision ? {} : { undo: () => takeBack(after) });
  return after;
}

function toastFailure(error) {
  toast(error.message, { tone: "bad" });
  return null;
}

/** `save` for a button, whose errors are toasts too. */
export const change = (...given) => save(...given).catch(toastFailure);

/** Undoes the one change that made this version. Gives the memory, or null if it stands. */
export async function takeBack(memory, op = "undo", fields = { change: memory.revision }) {
  const revised = await revise(memory, op, fields, "Undo anyway").catch(toastFailure);
  if (revised) toast("Undone.");
  return revised && revised.after;
}

/**
 * Stores a memory in a project, and asks before it replaces another. Gives it, what to tell the
 * user, and the way back if anything changed; or null if the user declines.
 */
export async function remember(fields, project, replaces = "") {
  const { memory, change } = await call("add", { ...fields, replaces }, { project });
  if (change === "refused") {
    const question = { title: `Replace “${memory.term.slice(0, 60)}”?`, action: "Replace" };
    const source = fields.value.trim() === memory.value ? memory.source : null;
    const isAgreed = await prevails({ ...memory, source, ...fields }, memory, question);
    return isAgreed ? remember(fields, project, memory.revision) : null;
  }
  const undo = () => (change === "added" ? takeBack(memory, "forget", {}) : takeBack(memory));
  return { memory, message: OUTCOMES[change], undo: change === "unchanged" ? undefined : undo };
}

export const forget = (memory) => change(memory, "forget", "Forgotten.");

export const keepOnly = (kept, other) =>
  change(other, "forget", "Forgotten.", { keeping: kept.id });

export const bringBack = (memory) => change(memory, "unforget", "Brought back.");

export const vouchFor = (memory) => change(memory, "confirm", "Confirmed.");

/** Muting a shared memory makes no revision, so its opposite is the way back. */
export function toggleMute({ id, muted, project }) {
  const [op, opposite] = muted ? ["unmute", "mute"] : ["mute", "unmute"];
  const done = muted ? "Unmuted." : "Muted. Hooks no longer bring it up.";
  return act(op, { id }, { done, project, undo: () => act(opposite, { id }, { project }) });
}

export async function erase({ id }) {
  const agreed = await askFirst("purge", { id }, ({ data }) => ({
    title: "Erase it for good?",
    body: ["Its text and history cannot be brought back.", ...data.remains].join(" "),
    action: "Erase",
  }));
  return agreed && act("purge", agreed, { done: "Erased." });
}
