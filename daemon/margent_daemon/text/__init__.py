"""Pure functions on text: words, redaction, dates, budgets and paging."""
