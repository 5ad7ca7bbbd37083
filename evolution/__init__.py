"""Evolve prompts cheaply, and promote them only on evidence that anyone can replay."""
