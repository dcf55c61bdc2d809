import { execFile } from "node:child_process";

const TIMEOUT_MS = 5000;

// Any failure is silence: a memory must never stop the agent.
function run(payload) {
  return new Promise((resolve) => {
    const [program, ...words] = HOOK.words;
    const options = { env: { ...process.env, ...HOOK.variables }, timeout: TIMEOUT_MS };
    const child = execFile(program, words, options, (_error, stdout) => {
      try {
        resolve(JSON.parse(stdout).hookSpecificOutput ?? {});
      } catch {
        resolve({});
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

export const Margent = async ({ directory }) => {
  const started = new Set();
  const compacted = new Set();
  const tell = (hook_event_name, session_id, fields) =>
    run({ hook_event_name, session_id, cwd: directory, ...fields });

  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") compacted.add(event.properties.sessionID);
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const answers = [];
      const source = compacted.delete(sessionID) ? "compact" : "startup";
      if (source === "compact" || !started.has(sessionID)) {
        started.add(sessionID);
        answers.push(await tell("SessionStart", sessionID, { source }));
      }
      const prompt = typed.map((part) => part.text).join("\n");
      answers.push(await tell("UserPromptSubmit", sessionID, { prompt }));
      const text = answers.flatMap((answer) => answer.additionalContext ?? []).join("\n\n");
      const id = `${typed[0].id}margent`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const answer = await tell("PreToolUse", sessionID, call);
      if (answer.permissionDecision) throw new Error(answer.permissionDecisionReason);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (typeof result?.output !== "string") return;
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      if (tool === "bash") call.tool_response = { output: result.output, exit_code: result.metadata?.exit };
      const answer = await tell("PostToolUse", sessionID, call);
      if (answer.additionalContext) result.output += `\n\n${answer.additionalContext}`;
    },
  };
};
