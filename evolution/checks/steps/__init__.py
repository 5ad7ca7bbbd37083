"""Check a written solution, one step at a time."""
