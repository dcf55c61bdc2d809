"""The texts that `spec template` prints, and those that may accompany a chunk."""

_CLAIMS = """\
status: draft   # done, superseded or abandoned ends its claims
depends_on: []  # other specs and plans, by file name or id
files: []       # that it changes, from the project's root: src/orders.py, src/api/**
creates: []     # files that do not exist yet
symbols: []     # Order.save, src/orders.py::total
routes: []      # POST /orders/:id/refund
tables: []      # orders
"""
_CHUNK = """
## Chunk {}: Title

- [ ] What to change, and in which files
- [ ] The command that shows that it works

### Observations

<!-- What later chunks need to know. Fill this in when the chunk is done. -->
"""
TEMPLATES = {
    "spec": f"""\
---
{_CLAIMS}---

# Title

## Problem

Who needs what, and why.

## Design

How it will behave, and what is left out.

## Done when

- [ ] Something that can be checked
""",
    "plan": f"""\
---
implements: []  # its spec, whose claims it may repeat
{_CLAIMS}---

# Title

The goal, and what every chunk needs to know. All above the first chunk goes with each one.
{_CHUNK.format(1)}{_CHUNK.format(2)}""",
}
PREAMBLE = """\
## Workflow rules

- Do this chunk only. If it cannot be done as written, stop and say why.
- Read the code before you change it, and keep to the files that the plan names.
- Run the tests before you call it done.
- Write what later chunks need to know under this chunk's Observations heading, in the plan."""
COMMAND_LOG = """\
## Command log

Append each shell command that you run, with its exit status, to this file: {}"""
