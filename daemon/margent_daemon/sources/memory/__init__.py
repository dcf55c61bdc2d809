"""Facts, rules, decisions, todos, findings and gaps."""
