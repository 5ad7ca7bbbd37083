"""Summaries of a list of numbers."""


def mean(values):
    return sum(values) / len(values)


def median(values):
    middle = len(values) // 2
    if len(values) % 2:
        return values[middle]
    return (values[middle - 1] + values[middle]) / 2
