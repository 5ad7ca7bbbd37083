"""Keep count of a shop's goods."""


class Stock:
    def __init__(self, counts=None):
        self.counts = dict(counts or {})

    def add(self, item, number):
        self.counts[item] += number

    def take(self, item, number):
        if self.counts.get(item, 0) < number:
            raise ValueError(f"not enough {item}")
        self.counts[item] -= number
