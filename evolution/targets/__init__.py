"""Text that can evolve, with its data and its metric."""
