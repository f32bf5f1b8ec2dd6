"""python -m feedback.detect.engine.training.dictionary MODEL COMMENTS

Pairs each word that a multilingual model knows with the nearest word of English review comments.
"""

import argparse
import json
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import regex
from safetensors import safe_open

from feedback.detect.engine.arrays import Floats, Rows, averaging, incidence, numbered, unit
from feedback.text.cleaning import clean
from feedback.text.english import FUNCTION_WORDS, stem
from feedback.text.translation import DICTIONARY_FILE, ENGLISH, FILLER, UNSPACED, UNTRANSLATED, key_of

MIN_COMMENTS, MIN_COMMENTS_OF_TARGET = 3, 5
LONGEST_PARTICLE, MIN_COMMENTS_OF_PARTICLE = 3, 100
# A word's likeness to a meaning.
MEANINGLESS, FIRST_LIKENESS, MIN_LIKENESS, SURE_LIKENESS = 0.2, 0.27, 0.33, 0.55
STEM_LENGTH = 6
# A word that is near to everything is a poor translation of anything.
HUB_STEP, HUB_NEIGHBOURS, HUB_PENALTY = 10, 20, 0.5
# Logarithms of a word's share of the model's text. Commoner words are grammar, unless they have a clear translation.
FILLER_FREQUENCY, GRAMMAR_FREQUENCY, CHARACTER_FREQUENCY = -11.5, -11.0, -9.7
MIN_LIKENESS_OF_GRAMMAR = 0.45
BATCH = 5000

_ENTRY = regex.compile(rf"▁?((?:{UNSPACED}|[\p{{Katakana}}ー])+)|▁([\p{{L}}\p{{M}}]+)")
_ENDINGS = regex.compile(r"\p{Hiragana}+")  # Japanese writes its grammar in this script.


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m feedback.detect.engine.training.dictionary")
    parser.add_argument("model", type=Path, help="a folder with tokenizer.json and model.safetensors")
    parser.add_argument("comments", type=Path, help="JSON Lines with a `body`")
    options = parser.parse_args()
    dictionary = _entries(*_vocabulary(options.model), _english_words(options.comments))
    keys, rows = np.unique(np.array(list(map(key_of, dictionary)), np.uint32), return_index=True)
    entries, positions = np.unique(list(dictionary.values()), return_inverse=True)
    np.savez_compressed(DICTIONARY_FILE, keys=keys, positions=positions[rows].astype(np.uint16), entries=entries)


def _english_words(comments_file: Path) -> Counter[str]:
    """How many of the comments that are plainly English hold each word."""
    with comments_file.open(encoding="utf-8") as lines:
        texts = [clean(json.loads(line)["body"]).lower() for line in lines]
    comments = [set(regex.findall(r"\b[a-z]+\b", text)) for text in texts if text.isascii()]
    return Counter(word for words in comments if len(words & FUNCTION_WORDS) > 2 for word in sorted(words))


def _vocabulary(model: Path) -> tuple[list[str], Floats, Floats]:
    """The model's words in lower case, with their vectors and frequencies."""
    pieces = json.loads((model / "tokenizer.json").read_bytes())["model"]["vocab"]
    rows: dict[str, list[int]] = {}
    for row, (piece, _) in enumerate(pieces):
        if match := _ENTRY.fullmatch(piece):
            rows.setdefault((match[1] or match[2]).lower(), []).append(row)
    with safe_open(model / "model.safetensors", "np") as file:
        embeddings = file.get_tensor("embeddings.word_embeddings.weight")[: len(pieces)]
    spellings = incidence(list(rows.values()), len(pieces))
    vectors = averaging(list(rows.values()), len(pieces)) @ embeddings
    # What the words of one script have in common is not their meaning.
    scripts = numbered(unicodedata.name(word[0], "?").split()[0] for word in rows)
    for script in np.unique(scripts):
        vectors[scripts == script] -= vectors[scripts == script].mean(axis=0)
    return list(rows), unit(vectors), np.log(spellings @ np.exp([score for _, score in pieces]))


def _entries(words: list[str], vectors: Floats, frequencies: Floats, english: Counter[str]) -> dict[str, str]:
    # "Die" and "de" turn up in English comments, but far more often in other languages.
    known = {word for word, count in english.items() if count >= MIN_COMMENTS} - {
        word
        for word, frequency in zip(words, frequencies, strict=True)
        if len(word) <= LONGEST_PARTICLE and frequency > GRAMMAR_FREQUENCY and english[word] < MIN_COMMENTS_OF_PARTICLE
    }
    forms: dict[str, list[int]] = {}
    for row in sorted(range(len(words)), key=lambda row: -english[words[row]]):
        if words[row] in known and english[words[row]] >= MIN_COMMENTS_OF_TARGET and len(words[row]) > 1:
            forms.setdefault(stem(words[row]), []).append(row)
    translations = [words[rows[0]] for rows in forms.values()]
    meanings = unit(averaging(list(forms.values()), len(words)) @ vectors)
    nearest, likeness = _nearest(vectors, meanings)
    # With its first translations, a meaning is no longer English, and finds the forms that it missed.
    first = [np.flatnonzero((nearest == each) & (likeness >= FIRST_LIKENESS)) for each in range(len(meanings))]
    nearest, likeness = _nearest(vectors, unit(meanings / 2 + unit(averaging(first, len(words)) @ vectors)))
    found = zip(words, nearest, likeness, frequencies, strict=True)
    dictionary = {word: _entry(word, translations[best], *figures) for word, best, *figures in found}
    # A surely translated word lends its stem to the forms that the model lacks.
    sure = (words[row] for row in np.argsort(likeness) if likeness[row] >= SURE_LIKENESS)
    stems = {word[:STEM_LENGTH]: dictionary[word] for word in sure if word not in known}
    return stems | dictionary | dict.fromkeys(sorted(known), ENGLISH)


def _nearest(vectors: Floats, meanings: Floats) -> tuple[Rows, Floats]:
    hubness = np.sort(vectors[::HUB_STEP] @ meanings.T, axis=0)[-HUB_NEIGHBOURS:].mean(axis=0)
    batches = (vectors[start : start + BATCH] for start in range(0, len(vectors), BATCH))
    nearest = np.concatenate([(batch @ meanings.T - HUB_PENALTY * hubness).argmax(axis=1) for batch in batches])
    return nearest, np.einsum("ij,ij->i", vectors, meanings[nearest])


def _entry(word: str, translation: str, likeness: float, frequency: float) -> str:
    is_character = len(word) == 1
    if is_character and (frequency > CHARACTER_FREQUENCY or _ENDINGS.fullmatch(word)):
        return FILLER
    if likeness >= (MIN_LIKENESS_OF_GRAMMAR if frequency > GRAMMAR_FREQUENCY or is_character else MIN_LIKENESS):
        return translation
    says_little = frequency > FILLER_FREQUENCY or translation in FUNCTION_WORDS or likeness < MEANINGLESS
    return FILLER if not is_character and (says_little or _ENDINGS.fullmatch(word)) else UNTRANSLATED


if __name__ == "__main__":
    main()
