"""The proof search, and the four DSPy modules that it calls."""
