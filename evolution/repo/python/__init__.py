"""Texts in Python source, which is parsed and never run."""
