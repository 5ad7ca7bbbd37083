"""Evaluate and compare expressions, whatever text they came from."""
