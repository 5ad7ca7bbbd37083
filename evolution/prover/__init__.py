"""The proof search, and the four DSPy modules that it calls.

Signatures are parsed at import: modules are built in worker threads, where Python 3.11's parser is not safe.
"""
