"""Lessons that outlast a problem."""
