const HOSTS = {
  "claude-code": "Claude Code",
  codex: "Codex",
  copilot: "Copilot",
  cursor: "Cursor",
  gemini: "Gemini",
  opencode: "OpenCode",
  vscode: "VS Code",
};
const SPEAKERS = {
  human: "You",
  assistant: "Agent",
  tool_call: "Tool",
  tool_result_doc: "Document read",
  compaction: "Summary at compaction",
  sidechain: "Subagent",
  system: "Host",
};
const REPLIES = {
  rejection: "You, rejecting",
  approval: "You, approving",
  answer: "You, answering",
  plan: "Plan that you approved",
};

export const hostOf = (session) => HOSTS[session.host] ?? session.host;
export const speakerOf = ({ kind, tool }) =>
  (kind === "human" && REPLIES[tool]) || (SPEAKERS[kind] ?? kind);
export const titleOf = (session) => session.title || session.opening || "Untitled conversation";
export const dayOf = (at) => new Date(at).toLocaleDateString("en", { dateStyle: "full" });
export const clockOf = (at) =>
  new Date(at).toLocaleTimeString("en", { timeStyle: "short", hourCycle: "h23" });
export const shortDayOf = (at) => new Date(at).toLocaleDateString("en", { dateStyle: "medium" });
export const spansDays = ({ started, ended }) => dayOf(started) !== dayOf(ended);
export const daysOf = (session) =>
  spansDays(session)
    ? `${shortDayOf(session.started)} to ${shortDayOf(session.ended)}`
    : dayOf(session.started);
