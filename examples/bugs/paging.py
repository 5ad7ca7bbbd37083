"""Split a list into pages."""


def page_count(total, size):
    """The number of pages that `total` items fill."""
    if size < 1:
        raise ValueError("size must be 1 or more")
    return total // size


def pages(items, size):
    return [items[n * size : (n + 1) * size] for n in range(page_count(len(items), size))]
