"""The terms by which the classifier knows a comment."""

import re
from itertools import pairwise

MAX_CHARACTERS = 2000
WORD = re.compile(r"[^\W_]+|[?!`]")


def terms(text: str, path: str) -> list[str]:
    words = WORD.findall(text[:MAX_CHARACTERS].lower())
    pairs = [f"{first} {second}" for first, second in pairwise(["^", *words, "$"])]
    return list(dict.fromkeys(words + pairs + [f"path:{word}" for word in WORD.findall(path.lower())]))
