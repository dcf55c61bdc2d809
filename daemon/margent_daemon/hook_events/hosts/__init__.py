"""How each host's hooks differ from Claude Code's."""
