// Commands under way, and how they ended. A run outlives its form.
import { agreedFields } from "../../lib/plans.js";
import { route } from "../../lib/route.js";
import { store } from "../../lib/store.js";
import { answerTo, declarationOf, html, toast } from "../../lib/ui.js";

/** By operation: `{where, progress, stop}`, and then `{where}` with an answer, error or note. */
export const runs = store({});

const show = (op, run) => runs.set({ ...runs.get(), [op.name]: run });

export const dropIfEnded = (op) => runs.get()[op.name]?.progress || show(op, undefined);

/** Resolves to the answer, or to null if the user declined the plan. */
async function carryOut(op, request, options) {
  const asksFirst = op.effect === "destroys" || (request.yes && request.dry_run === false);
  const question = ({ text }) => ({
    title: `Run “${op.verb}”?`,
    body: html`<pre>${text}</pre>`,
    action: "Yes, do it",
  });
  const fields = asksFirst ? await agreedFields(op.name, request, question, options) : request;
  return fields && answerTo(op.name, fields, options);
}

/** `read` gives the request. Resolves to whether it was carried out. */
export async function start(op, where, read) {
  const cancel = new AbortController();
  const onProgress = (progress) => show(op, { where, progress, stop: () => cancel.abort() });
  onProgress({});
  let outcome;
  try {
    const answer = await carryOut(op, read(), { where, onProgress, signal: cancel.signal });
    outcome = answer ? { answer } : { note: "Nothing was changed." };
  } catch (error) {
    outcome = cancel.signal.aborted ? { note: "Stopped. What was already done stays." } : { error };
  }
  show(op, { where, ...outcome });
  const { view, params } = route.get();
  if (view !== "commands" || declarationOf(params.op) !== op) announce(op, outcome);
  return Boolean(outcome.answer);
}

function announce({ verb }, { answer, error }) {
  if (error) toast(`“${verb}” failed. ${error.message}`, { tone: "bad" });
  else if (answer) toast(`“${verb}” has finished. Its form has the result.`);
}

// Closing or reloading the tab would cancel them.
addEventListener("beforeunload", (event) => {
  if (Object.values(runs.get()).some((run) => run?.progress)) event.preventDefault();
});
