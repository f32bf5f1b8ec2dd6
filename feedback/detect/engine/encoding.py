"""Turns each marker into numbers, on its own: nothing here depends on the rest of the repository."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from feedback.detect.engine import tokens
from feedback.detect.engine.arrays import Features, Floats, Sparse, count_terms, incidence, unit
from feedback.detect.engine.weights import lexicon
from feedback.markers import MarkerRecord
from feedback.records import CommentKind
from feedback.text.changes import TokenChange, code_terms, token_change
from feedback.text.chatter import asks_for_something
from feedback.text.embedding import embed
from feedback.text.english import stem
from feedback.text.names import linked_documents, new_names
from feedback.text.stance import demands
from feedback.text.stock import stock_requests_in
from feedback.text.translation import FOREIGN, in_english, is_english, loanwords

BATCH = 2000
FOCUS = 3  # How steeply a sentence gains weight as it comes closer to a common request.
USUAL_CLOSENESS = 0.4
EDIT_WEIGHT = 2  # That of a sentence of four words.
CHATTER_LIKENESS = 0.6  # A sentence this close to known chatter, and closer than to any request, is left out.
TELLING_CATEGORIES = ("correctness", "naming")
PROSE_FILES = (".md", ".mdx", ".rst", ".txt", ".adoc")


@dataclass(frozen=True)
class Encoding:
    """A row for each marker."""

    vectors: Floats
    prototypes: Floats  # How close its best sentence comes to each prototype, which is a common request.
    counts: dict[str, Sparse]  # Of its terms, in each view.
    stances: Sparse  # Positive for the subjects that it asks for, negative for those that it asks against.
    traits: Features
    stock_requests: Sparse  # The stock requests whose cue it holds.


@dataclass(frozen=True)
class Sentences:
    """The sentences of many markers that are not chatter."""

    texts: list[list[str]]  # For each marker.
    owners: Sparse  # Markers by sentences.
    vectors: Floats
    prototypes: Floats


def sentence_vectors(texts: Sequence[str], centre: Floats) -> Floats:
    vectors = embed([tokens.plain(text) for text in texts])
    return unit(vectors - centre * vectors.any(axis=1, keepdims=True))


def encode_sentences(markers: Sequence[MarkerRecord]) -> Sentences:
    known = lexicon()
    split = [tokens.sentences(in_english(marker.text)) for marker in markers]
    flat = [sentence for sentences in split for sentence in sentences]
    vectors = sentence_vectors(flat, known.centre)
    nearest_wording = np.maximum.reduceat(vectors @ known.requests.T, known.prototype_starts, axis=1)
    prototypes = (nearest_wording + vectors @ known.prototypes.T) / 2
    chatter = (vectors @ known.chatter.T).max(axis=1)
    is_chatter = chatter > np.maximum(CHATTER_LIKENESS, nearest_wording.max(axis=1))
    owner_of = np.repeat(np.arange(len(markers)), [len(sentences) for sentences in split])
    for position in np.flatnonzero(is_chatter):
        # A translation is too rough for its vector to overrule a "please".
        is_chatter[position] = is_english(markers[owner_of[position]].text) or not asks_for_something(flat[position])
    kept = np.flatnonzero(~is_chatter & (vectors.any(axis=1) | np.array([FOREIGN in each for each in flat], bool)))
    texts: list[list[str]] = [[] for _ in markers]
    for position in kept:
        texts[owner_of[position]].append(flat[position])
    owners = incidence(owner_of[kept, None].tolist(), len(markers)).T.tocsr()
    return Sentences(texts, owners, vectors[kept], prototypes[kept])


def encode(markers: Sequence[MarkerRecord]) -> Encoding:
    parts = [_encode_batch(markers[start : start + BATCH]) for start in range(0, max(len(markers), 1), BATCH)]
    return Encoding(
        vectors=np.concatenate([part.vectors for part in parts]),
        prototypes=np.concatenate([part.prototypes for part in parts]),
        counts={view: sparse.vstack([part.counts[view] for part in parts], "csr") for view in parts[0].counts},
        stances=sparse.vstack([part.stances for part in parts], "csr"),
        traits={name: np.concatenate([part.traits[name] for part in parts]) for name in parts[0].traits},
        stock_requests=sparse.vstack([part.stock_requests for part in parts], "csr"),
    )


def _encode_batch(markers: Sequence[MarkerRecord]) -> Encoding:
    sentences = encode_sentences(markers)
    edits = [token_change(marker) for marker in markers]
    texts = ["\n".join(kept) for kept in sentences.texts]
    terms = [tokens.terms(f"{text}\n{edit.summary}") for text, edit in zip(texts, edits, strict=True)]
    names = [[stem(name.lower()) for name in edit.names] for edit in edits]
    counts = {
        "words": count_terms((said + changed for said, changed in zip(terms, names, strict=True)), "words"),
        "phrases": count_terms(map(tokens.phrases, terms), "phrases"),
        "edit": count_terms((edit.terms for edit in edits), "edit"),
        "names": count_terms(map(_references, markers), "names"),
        "code": count_terms((code_terms(marker.code) for marker in markers), "code"),
    }
    vectors = _vectors(sentences, edits)
    prototypes = best_prototypes(sentences)
    traits = {name: np.array(values, np.float32) for name, values in _traits(markers, texts, edits).items()}
    traits["known"] = prototypes.max(axis=1)
    traits["chatter"] = (vectors @ lexicon().chatter.T).max(axis=1)
    stock_requests = count_terms((map(str, stock_requests_in(marker.text)) for marker in markers), "stock_request")
    # A translation keeps its own order of words, so English grammar would misread which way it asks.
    stances = _stances([text if is_english(marker.text) else "" for marker, text in zip(markers, texts, strict=True)])
    return Encoding(vectors, prototypes, counts, stances, traits, stock_requests)


def _references(marker: MarkerRecord) -> set[str]:
    return new_names(marker) | linked_documents(marker.text) | loanwords(marker.text)


def _vectors(sentences: Sentences, edits: list[TokenChange]) -> Floats:
    """The sum of a marker's sentences and of its edit, in which longer and more request-like sentences weigh more."""
    lengths = np.array([len(text.split()) for texts in sentences.texts for text in texts], np.float32)
    weights = np.sqrt(lengths) * np.exp(FOCUS * (sentences.prototypes.max(axis=1) - USUAL_CLOSENESS))
    described = [" ".join([edit.summary, *(edit.names if edit.is_small else [])]).strip() for edit in edits]
    edited = EDIT_WEIGHT * sentence_vectors(described, lexicon().centre)
    return unit(sentences.owners @ (sentences.vectors * weights[:, None]) + edited)


def best_prototypes(sentences: Sentences) -> Floats:
    best = np.zeros((len(sentences.texts), sentences.prototypes.shape[1]), np.float32)
    has_any = np.diff(sentences.owners.indptr) > 0
    if has_any.any():
        best[has_any] = np.maximum.reduceat(sentences.prototypes, sentences.owners.indptr[:-1][has_any])
    return best


def _stances(texts: list[str]) -> Sparse:
    found = [demands(text) for text in texts]
    wanted = count_terms(({demand.subject for demand in each if demand.is_wanted} for each in found), "stance")
    unwanted = count_terms(({demand.subject for demand in each if not demand.is_wanted} for each in found), "stance")
    return wanted - unwanted


def _traits(markers: Sequence[MarkerRecord], texts: list[str], edits: list[TokenChange]) -> dict[str, list[float]]:
    return {
        "length": [math.log1p(len(text.split())) for text in texts],
        "wordless": [not text for text in texts],
        "empty": [not text and not edit.terms for text, edit in zip(texts, edits, strict=True)],
        "translated": [not is_english(marker.text) for marker in markers],
        "layout": [edit.is_layout for edit in edits],
        "prose_file": [marker.path.endswith(PROSE_FILES) for marker in markers],
        "inline": [marker.kind == CommentKind.INLINE for marker in markers],
        **{name: [marker.category == name for marker in markers] for name in TELLING_CATEGORIES},
    }
