"""Optimizers, and the racing that makes what they evaluate cheap."""
