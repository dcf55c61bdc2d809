"""The code graph: what each file defines, imports and uses."""
