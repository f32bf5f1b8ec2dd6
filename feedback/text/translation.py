"""Puts a comment in another language into English word for word, to be compared and never to be shown."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from feedback.text.english import FUNCTION_WORDS

DICTIONARY_FILE = Path(__file__).with_name("dictionary.npz")
# What the dictionary says of a word in place of a translation.
ENGLISH, FILLER, UNTRANSLATED = "=", "", "?"
FOREIGN = "ǂ"  # Ends a word that has no translation, so that nothing takes it for an English one.

MAX_CHARACTERS = 2000
LONGEST_ENTRY = 16
STEM_LETTERS, STEM_SYLLABLES = 5, 2
SHORTEST_STEM = 4  # In letters, of a word that is not much longer.
LOANWORD_VOTE = 0.3  # Programmers use English nouns in every language, but not its grammar.
LONGEST_THANKS, LONGEST_PLEASANTRY = 6, 2  # In words that carry meaning.

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(
    rf"(?V1)`[^`\n]+`|https?://[!-~]+|@[\w-]+|{UNSPACED}+|[\p{{Katakana}}ー]+"
    rf"|[\p{{Latin}}\d_][\p{{Latin}}\p{{M}}\d_]*"
    rf"|[[\p{{L}}\p{{M}}]--\p{{Latin}}--\p{{Katakana}}--{UNSPACED}]+"
)
_IS_UNSPACED = regex.compile(UNSPACED).match
_IS_CODE = regex.compile(r"[`@\d]|.*(?:[_:]|[a-z][A-Z\d])").match
_IS_LATIN = regex.compile(r"\p{Latin}").match
_IS_HANGUL = regex.compile(r"\p{Hangul}").match
_IS_KATAKANA = regex.compile(r"\p{Katakana}").match
_SENTENCE = regex.compile(r"(?:`[^`\n]+`|[^\n\p{Sentence_Terminal}]|[.?!](?=[!-~]))+")
_CLAUSE = regex.compile(r"(?:`[^`\n]+`|[^,;、،])+")
_THANKS = frozenset(["thank", "thanks"])
_ASKING = frozenset(["please", "but", "however", "should", "must", "need"])
_TELLING = _THANKS | _ASKING | {"add", "use", "change", "not", "no", "instead", "never", "always"}
# What grammar and polite formulas turn into. Unrelated requests share these, and out of order they say nothing.
_FORMULAS = {"favor", "opinion", "advice", "suggestion", "recommend", "feel", "help", "great", "non"}
_EMPTY = FUNCTION_WORDS - _TELLING | _FORMULAS


@lru_cache(maxsize=4096)
def is_english(text: str) -> bool:
    """Text that gives no sign either way, such as bare code, counts as English."""
    return sum(map(_foreignness, _prose_words(text))) <= 0


def in_english(text: str) -> str:
    """A line of English words for each sentence, less thanks. Text that is in English already comes back as it is."""
    if is_english(text):
        return text
    is_latin = all(map(_IS_LATIN, _prose_words(text)))  # Amid another script, Latin letters are English or code.
    sentences = [
        [_translate(clause, is_latin) for clause in _CLAUSE.findall(sentence)]
        for sentence in _SENTENCE.findall(_normal(text))
    ]
    if any(_THANKS.intersection(clause) for clauses in sentences for clause in clauses):
        sentences = [[clause for clause in clauses if not _is_courtesy(clause)] for clauses in sentences]
    return "\n".join(" ".join(word for clause in clauses for word in clause) for clauses in sentences)


def loanwords(text: str) -> set[str]:
    """The English words and names that a text in another language writes as they are."""
    if is_english(text):
        return set()
    written = {word.lower() for word in _WORD.findall(_normal(text)) if word.isidentifier() and word.isascii()}
    return written.intersection(in_english(text).lower().split()) - FUNCTION_WORDS


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:MAX_CHARACTERS])


def _prose_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(_normal(text)) if not _IS_CODE(word)]


def _foreignness(word: str) -> float:
    """Above 0 if the word speaks for another language, and below 0 if it speaks for English."""
    word = word.lower()
    if len(word) == 1 and not _IS_UNSPACED(word):
        return 0
    if not word.isascii():
        return len(word) / 2 if _IS_UNSPACED(word) else 1
    entry = _look_up(word)
    if word in FUNCTION_WORDS:
        return -1
    return 0 if entry is None else -LOANWORD_VOTE if entry == ENGLISH else 1


def _is_courtesy(clause: list[str]) -> bool:
    """For a comment that thanks: the thanks themselves, and the "looks good" or "I checked it" that comes with them."""
    longest = LONGEST_THANKS if _THANKS.intersection(clause) else LONGEST_PLEASANTRY
    is_request = _ASKING.intersection(clause) or any(map(_IS_CODE, clause))
    return not is_request and sum(word not in FUNCTION_WORDS for word in clause) <= longest


def _translate(clause: str, is_latin: bool) -> list[str]:
    translated: list[str] = []
    for word in _WORD.findall(clause):
        if _IS_UNSPACED(word):
            translated += _translate_run(word)
        elif _IS_CODE(word) or (word.isascii() and not is_latin):
            translated.append(word)
        else:
            translated.append(_translate_word(word.lower()))
    return [word for word in translated if len(word) > 1 and word not in _EMPTY]


def _translate_word(word: str) -> str:
    """Goes by the word's beginning where the dictionary lacks this form of it."""
    entry = _look_up(word)
    if entry not in (None, UNTRANSLATED):
        return word if entry == ENGLISH else entry or FILLER
    stem_length = STEM_SYLLABLES if _IS_HANGUL(word) else STEM_LETTERS
    if _IS_KATAKANA(word):  # A loanword, which has no ending.
        return _untranslated(word)
    shortest = min(stem_length, max(SHORTEST_STEM, len(word) - 2))
    for end in range(min(len(word) - 1, LONGEST_ENTRY), shortest - 1, -1):
        if (entry := _look_up(word[:end])) and entry != UNTRANSLATED:
            return word[:end] if entry == ENGLISH else entry
    if 2 * len(word) <= stem_length:
        return FILLER
    return _untranslated(word[:stem_length])


def _translate_run(run: str) -> Iterator[str]:
    """Splits a run without spaces into the longest words known. Characters that are left over also count in pairs."""
    before = ""
    while run:
        end = next((end for end in range(min(len(run), LONGEST_ENTRY), 1, -1) if _look_up(run[:end]) is not None), 1)
        word, run = run[:end], run[end:]
        entry = _look_up(word)
        is_left_over = end == 1 and entry != FILLER
        if before and is_left_over:
            yield _untranslated(before + word)
        if entry and entry != UNTRANSLATED:
            yield entry
        elif entry and not is_left_over:
            yield _untranslated(word)
        before = word if is_left_over else ""


def _untranslated(word: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", word))) + FOREIGN


def key_of(word: str) -> int:
    return crc32(word.encode(errors="replace"))


@lru_cache(maxsize=50_000)
def _look_up(word: str) -> str | None:
    keys, positions, entries = _dictionary()
    key = np.uint32(key_of(word))
    row = keys.searchsorted(key) % len(keys)
    return entries[positions[row]] if keys[row] == key else None


@cache
def _dictionary() -> tuple[NDArray[np.uint32], NDArray[np.uint16], list[str]]:
    """Words are hashed and sorted, so that the whole takes a megabyte of memory."""
    with np.load(DICTIONARY_FILE) as file:
        return file["keys"], file["positions"], file["entries"].tolist()
