// Calling the catalogue's operations from views.
import { toast } from "./overlays.js";
import { catalogue, exists, loadPlaces, usePlace, whereFor } from "./place.js";
import { useEffect, useState } from "./preact.js";
import { exchange, OperationError, recoveries } from "./server.js";
import { store } from "./store.js";

/** How many writes this page has asked for. */
export const writes = store(0);

export const declarationOf = (op) =>
  catalogue.get().operations.find(({ name, verb }) => op === name || op === verb);

const isWrite = (op) => declarationOf(op)?.effect !== "reads";

async function answerFrom(where, op, fields, options) {
  try {
    return await exchange({ op, fields, ...where }, options);
  } finally {
    if (isWrite(op)) {
      writes.set(writes.get() + 1);
      if (op !== "service.stop") loadPlaces(); // which would start the daemon again
    }
  }
}

/**
 * The whole answer, in the chosen place, or in the `project` and `instance` of a row. After a write,
 * its warnings are shown and every `useOperation` on the page loads again. A command's form says
 * exactly `where`, and shows the warnings itself.
 */
export async function answerTo(op, fields = {}, options = {}) {
  const where = options.where ?? whereFor(options);
  if (options.where || !isWrite(op)) return answerFrom(where, op, fields, options);
  // Naming an instance that was renamed meanwhile would make it anew.
  if (where.instance && !(await exists(where.instance))) {
    throw new OperationError({ message: `There is no instance ${where.instance} now.` });
  }
  const answer = await answerFrom(where, op, fields, options);
  const warnings = [...answer.remarks, answer.warning].filter(Boolean);
  if (warnings.length) toast(warnings.join("\n"), { tone: "warn" });
  return answer;
}

/** The operation's result. Throws an OperationError. */
export const call = async (op, fields, options) => (await answerTo(op, fields, options)).data;

/** For a button: the result, or null once a toast has shown the error. */
export async function act(op, fields, { done, undo, ...options } = {}) {
  try {
    const data = await call(op, fields, options);
    if (done) toast(done, { undo: undo?.bind(null, data) });
    return data;
  } catch (error) {
    toast(error.message, { tone: "bad" });
    return null;
  }
}

/**
 * Reads, and again when the fields or the place change. Null fields wait. While it loads, `data` is
 * the previous result of the same operation in the same place. `once` ignores writes.
 */
export function useOperation(op, fields = {}, { everySeconds, once, ...options } = {}) {
  const { instance, folder } = usePlace();
  const written = writes.use();
  const recovered = recoveries.use();
  const [round, setRound] = useState(0);
  const [state, setState] = useState({});
  const source = JSON.stringify([op, instance, folder, options]);
  const question = fields && source + JSON.stringify(fields);
  const reload = () => setRound((count) => count + 1);

  useEffect(() => {
    if (!question) return;
    const cancel = new AbortController();
    let timer;
    const poll = () => (document.hidden ? wait() : reload());
    const wait = () => (timer = setTimeout(poll, everySeconds * 1000));
    const settle = (outcome) => {
      if (cancel.signal.aborted) return;
      setState({ source, question, round, ...outcome });
      if (everySeconds) wait();
    };
    answerTo(op, fields, { ...options, signal: cancel.signal }).then(settle, (error) =>
      settle({ error }),
    );
    return () => {
      cancel.abort();
      clearTimeout(timer);
    };
  }, [question, round, once || written, recovered]);

  const { data, text, error } = question && state.source === source ? state : {};
  const isBehind = state.question !== question || (!everySeconds && state.round !== round);
  const loading = Boolean(question) && isBehind;
  return { data, text, error: loading ? undefined : error, loading, reload };
}
