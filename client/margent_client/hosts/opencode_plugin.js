import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { resolve } from "node:path";

const TIMEOUT_MS = 5000;
const STORE = resolve(
  process.env.XDG_DATA_HOME || resolve(homedir(), ".local/share"),
  "opencode",
  process.env.OPENCODE_DB || "opencode.db",
);

// Any failure is silence: a memory must never stop the agent.
function run(payload) {
  return new Promise((answer) => {
    const [program, ...words] = HOOK.words;
    const options = { env: { ...process.env, ...HOOK.variables }, timeout: TIMEOUT_MS };
    const child = execFile(program, words, options, (_error, stdout) => {
      try {
        answer(JSON.parse(stdout).hookSpecificOutput ?? {});
      } catch {
        answer({});
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  }).catch(() => ({}));
}

// The tag keeps a note out of the conversation that Margent stores.
function noteOf(...answers) {
  const text = answers.flatMap((answer) => answer.additionalContext ?? []).join("\n\n");
  return text && `<margent-hook>\n${text}\n</margent-hook>`;
}

// Margent's events for one folder. A subagent is a session with a parent.
function hooksFor(cwd, parentOf) {
  const roots = new Map();
  const started = new Set();
  let stopping = Promise.resolve();

  async function rootOf(session) {
    if (!roots.has(session)) {
      const parent = await parentOf(session).catch(() => undefined);
      roots.set(session, parent ? await rootOf(parent) : session);
    }
    return roots.get(session);
  }

  async function tell(hook_event_name, session, fields) {
    const session_id = await rootOf(session);
    const agent_id = session_id === session ? undefined : session;
    const transcript_path = resolve(STORE, session_id);
    return run({ hook_event_name, session_id, agent_id, cwd, transcript_path, ...fields });
  }

  return {
    async prompt(session, prompt) {
      const isNew = !started.has(session);
      started.add(session);
      if ((await rootOf(session)) !== session) {
        return isNew ? noteOf(await tell("SubagentStart", session)) : "";
      }
      const brief = isNew ? await tell("SessionStart", session, { source: "startup" }) : {};
      return noteOf(brief, await tell("UserPromptSubmit", session, { prompt }));
    },
    async before(session, tool_use_id, tool_name, tool_input) {
      const answer = await tell("PreToolUse", session, { tool_use_id, tool_name, tool_input });
      if (answer.permissionDecision) throw new Error(answer.permissionDecisionReason);
    },
    async after(session, tool_use_id, tool_name, tool_input, output, exit_code) {
      const call = { tool_use_id, tool_name, tool_input };
      if (exit_code !== undefined) call.tool_response = { output, exit_code };
      return noteOf(await tell("PostToolUse", session, call));
    },
    async compact(session) {
      await tell("PreCompact", session);
    },
    stop(session) {
      if (roots.get(session) === session) stopping = stopping.then(() => tell("Stop", session));
      return stopping;
    },
    // OpenCode waits for no listener of its events, and `opencode run` would leave before Stop.
    async close() {
      await stopping;
    },
  };
}

// OpenCode 1
async function server({ directory, client }) {
  const parentOf = async (id) => (await client.session.get({ path: { id } })).data.parentID;
  const hooks = hooksFor(directory, parentOf);
  return {
    dispose: hooks.close,
    event: async ({ event }) => {
      if (event.type === "session.idle") hooks.stop(event.properties.sessionID);
    },
    "experimental.session.compacting": ({ sessionID }) => hooks.compact(sessionID),
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const text = await hooks.prompt(sessionID, typed.map((part) => part.text).join("\n"));
      const id = `${typed[0].id}margent`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.before": ({ tool, sessionID, callID }, { args }) =>
      hooks.before(sessionID, callID, tool, args),
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (typeof result?.output !== "string") return;
      const note = await hooks.after(sessionID, callID, tool, args, result.output, result.metadata?.exit);
      if (note) result.output += `\n\n${note}`;
    },
  };
}

// OpenCode 2
async function setup({ location, session, tool, event }) {
  if (!location) return; // OpenCode 1 calls this too
  const parentOf = async (sessionID) => (await session.get({ sessionID })).parentID;
  const hooks = hooksFor(location.directory, parentOf);
  const scripts = new Set(); // running calls of `execute`, whose inner results the model never sees

  // A prompt's note is stored beside it, so it is in every request and not in what the user typed.
  await session.hook("prompt", async (asked) => {
    const margent = await hooks.prompt(asked.sessionID, asked.prompt.text);
    if (margent) asked.metadata = { ...asked.metadata, margent };
  });
  await session.hook("context", (request) => {
    request.messages = request.messages.map((message) => {
      const text = message.metadata?.margent;
      return text ? { ...message, content: [...message.content, { type: "text", text }] } : message;
    });
  });
  await session.hook("compaction", ({ sessionID }) => hooks.compact(sessionID));
  // Unlike an event, this is waited for, but it comes only after a turn that went well.
  await session.hook("experimental.idle", async ({ sessionID }) => {
    await hooks.stop(sessionID);
  });

  await tool.hook("execute.before", async (call) => {
    await hooks.before(call.sessionID, call.id, call.tool, call.input);
    if (call.tool === "execute") scripts.add(call.id);
  });
  await tool.hook("execute.after", async (call) => {
    if (call.tool === "execute") scripts.delete(call.id);
    if (call.status !== "completed" || scripts.has(call.id)) return;
    const { content, output, metadata } = call.result;
    if (!content) return;
    const text = await hooks.after(call.sessionID, call.id, call.tool, call.input, output?.output, metadata?.exit);
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    if (text) call.result = { ...call.result, content: [...blocks, { type: "text", text }] };
  });

  const listener = new AbortController();
  (async () => {
    for await (const { type, data } of event.subscribe({ signal: listener.signal })) {
      if (/^session\.execution\.(failed|interrupted)$/.test(type)) hooks.stop(data.sessionID);
    }
  })().catch(() => {});
  return () => {
    listener.abort();
    return hooks.close();
  };
}

export default { id: "margent", server, setup };
