"""The guard: judging edits and shell commands before they run."""
