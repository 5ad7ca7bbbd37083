"""Nested lists."""


def flatten(items):
    flat = []
    for item in items:
        if isinstance(item, list):
            flat.extend(item)
        else:
            flat.append(item)
    return flat


def depth(items):
    return 1 + max((depth(item) for item in items if isinstance(item, list)), default=0)
