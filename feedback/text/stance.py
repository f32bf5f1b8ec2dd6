"""Tells when two requests ask for opposite things."""

import re

_WORD = re.compile(r"[a-z0-9_']+")
_NEGATIONS = frozenset({"don't", "not", "never", "avoid"})


def opposes(a: str, b: str) -> bool:
    first, second = set(_WORD.findall(a.lower())), set(_WORD.findall(b.lower()))
    same_subject = first - _NEGATIONS - {"do"} == second - _NEGATIONS - {"do"}
    return same_subject and bool(first & _NEGATIONS) != bool(second & _NEGATIONS)
