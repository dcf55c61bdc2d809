"""`impact`: the code, text, notes and conversations that a change would reach."""
