"""How alike texts are. Numbers are left out, since the same technique serves whatever they are."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

_TERM = re.compile(r"[^\W\d_]+|[-+*/^=<>%!]")


def terms(text: str) -> list[str]:
    """Words and operators. Nothing in a text has any other meaning to a search."""
    found = _TERM.findall(unicodedata.normalize("NFKC", text).casefold())
    return [term for term in found if term not in ENGLISH_STOP_WORDS]


def documents(texts: Sequence[str]) -> list[list[str]]:
    """A text with no term gets one that no query has, since neither library takes an empty vocabulary."""
    return [terms(text) or [f"#{place}"] for place, text in enumerate(texts)]


def vectorizer() -> Any:
    """TF-IDF over a document's terms and their pairs. Its rows have unit length, so their products are cosines."""
    return TfidfVectorizer(analyzer=lambda words: [*words, *map(" ".join, pairwise(words))], sublinear_tf=True)
