"""One DSPy engine in front of every back end: journal, limits, retries and concurrency."""
