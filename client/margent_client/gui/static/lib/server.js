// The two routes that the page uses.
import { store } from "./store.js";

const given = document.querySelector("meta[name=key]");
if (given.content) localStorage.setItem("key", given.content);
given.remove();
if (location.search) history.replaceState(history.state, "", `/${location.hash}`);

/** Why the server cannot be used, or null. */
export const outage = store(null);
/** How often it has come back. */
export const recoveries = store(0);

const STOPPED = "Margent has stopped. Run “margent gui”.";
const RETRY_MS = 2000;
setInterval(() => outage.get() && !document.hidden && fetchCatalogue().catch(() => {}), RETRY_MS);

export class OperationError extends Error {
  constructor({ code, message }) {
    super(message[0].toUpperCase() + message.slice(1));
    this.code = code;
  }
}

function lost(message) {
  outage.set(message);
  return new OperationError({ code: "unreachable", message });
}

function cutOff(error) {
  throw error.name === "AbortError" ? error : lost(STOPPED);
}

async function request(path, options) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("key")}` };
  const response = await fetch(path, { ...options, headers }).catch(cutOff);
  if (response.status === 401) throw lost("This session has ended. Run “margent gui”.");
  if (response.status === 413) throw new OperationError({ message: "That is over 4 MB." });
  if (outage.get()) {
    outage.set(null);
    recoveries.set(recoveries.get() + 1);
  }
  return response;
}

export const fetchCatalogue = async () => (await request("/api/catalogue")).json();

/** Resolves to `{data, text, status, warning, remarks}`. Aborting the signal cancels the operation. */
export async function exchange(asked, { signal, onProgress } = {}) {
  const response = await request("/api/call", {
    method: "POST",
    body: JSON.stringify(asked),
    signal,
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let answer = null;
  for (let part; !(part = await reader.read().catch(cutOff)).done;) {
    const lines = part.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.progress) onProgress?.(message.progress);
      else answer = message;
    }
  }
  if (!answer) throw lost(STOPPED);
  if (answer.error) throw new OperationError(answer.error);
  return answer;
}
