"""The review screen: a home's evolutions, each with its evidence, its change and its flipped items."""
