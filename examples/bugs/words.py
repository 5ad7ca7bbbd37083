"""Count the words of a text."""


def count_words(text):
    counts = {}
    for word in text.split():
        counts[word] = counts.get(word, 0) + 1
    return counts


def commonest(text):
    counts = count_words(text)
    return max(counts, key=counts.get)
