"""Turns each remark into numbers, on its own: nothing here depends on the rest of the repository."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from feedback.detect.engine import wording
from feedback.detect.engine.arrays import Features, Floats, Sparse, count_terms, incidence, unit
from feedback.detect.engine.edits import Edit, code_terms, read_edit
from feedback.detect.engine.weights import lexicon
from feedback.drafting.commonplaces import commonplaces_made_in
from feedback.records import CommentKind
from feedback.remarks import Remark
from feedback.text.embedding import embed
from feedback.text.stance import demands, stem

BATCH = 2000
FOCUS = 3  # How steeply a sentence gains weight as it comes closer to a common request.
USUAL_CLOSENESS = 0.4
EDIT_WEIGHT = 2  # That of a sentence of four words.
CHATTER_LIKENESS = 0.6  # A sentence this close to known chatter, and closer than to any request, is left out.
TELLING_CATEGORIES = ("correctness", "naming")
PROSE_FILES = (".md", ".mdx", ".rst", ".txt", ".adoc")


@dataclass(frozen=True)
class Reading:
    """A row for each remark."""

    vectors: Floats
    kinds: Floats  # How close its best sentence comes to each kind of common request.
    counts: dict[str, Sparse]  # Of its terms, in each view.
    stances: Sparse  # Positive for the subjects that it asks for, negative for those that it asks against.
    traits: Features
    commonplaces: Sparse  # The stock requests whose cue it holds.


@dataclass(frozen=True)
class Sentences:
    """The sentences of many remarks that are not chatter."""

    texts: list[list[str]]  # For each remark.
    owners: Sparse  # Remarks by sentences.
    vectors: Floats
    kinds: Floats


def sentence_vectors(texts: Sequence[str], centre: Floats) -> Floats:
    vectors = embed([wording.plain(text) for text in texts])
    return unit(vectors - centre * vectors.any(axis=1, keepdims=True))


def read_sentences(remarks: Sequence[Remark]) -> Sentences:
    known = lexicon()
    split = [wording.sentences(remark.text) for remark in remarks]
    flat = [sentence for sentences in split for sentence in sentences]
    vectors = sentence_vectors(flat, known.centre)
    nearest_wording = np.maximum.reduceat(vectors @ known.requests.T, known.kind_starts, axis=1)
    kinds = (nearest_wording + vectors @ known.kinds.T) / 2
    chatter = (vectors @ known.chatter.T).max(axis=1)
    is_chatter = chatter > np.maximum(CHATTER_LIKENESS, nearest_wording.max(axis=1))
    kept = np.flatnonzero(~is_chatter & vectors.any(axis=1))
    owner_of = np.repeat(np.arange(len(remarks)), [len(sentences) for sentences in split])
    texts: list[list[str]] = [[] for _ in remarks]
    for position in kept:
        texts[owner_of[position]].append(flat[position])
    owners = incidence(owner_of[kept, None].tolist(), len(remarks)).T.tocsr()
    return Sentences(texts, owners, vectors[kept], kinds[kept])


def read(remarks: Sequence[Remark]) -> Reading:
    parts = [_read_batch(remarks[start : start + BATCH]) for start in range(0, max(len(remarks), 1), BATCH)]
    return Reading(
        vectors=np.concatenate([part.vectors for part in parts]),
        kinds=np.concatenate([part.kinds for part in parts]),
        counts={view: sparse.vstack([part.counts[view] for part in parts], "csr") for view in parts[0].counts},
        stances=sparse.vstack([part.stances for part in parts], "csr"),
        traits={name: np.concatenate([part.traits[name] for part in parts]) for name in parts[0].traits},
        commonplaces=sparse.vstack([part.commonplaces for part in parts], "csr"),
    )


def _read_batch(remarks: Sequence[Remark]) -> Reading:
    sentences = read_sentences(remarks)
    edits = [read_edit(remark) for remark in remarks]
    texts = ["\n".join(kept) for kept in sentences.texts]
    terms = [wording.terms(f"{text}\n{edit.summary}") for text, edit in zip(texts, edits, strict=True)]
    names = [[stem(name.lower()) for name in edit.names] for edit in edits]
    counts = {
        "words": count_terms((said + changed for said, changed in zip(terms, names, strict=True)), "words"),
        "phrases": count_terms(map(wording.phrases, terms), "phrases"),
        "edit": count_terms((edit.terms for edit in edits), "edit"),
        "code": count_terms((code_terms(remark.code) for remark in remarks), "code"),
    }
    vectors = _vectors(sentences, edits)
    kinds = _best_kinds(sentences)
    traits = {name: np.array(values, np.float32) for name, values in _traits(remarks, texts, edits).items()}
    traits["known"] = kinds.max(axis=1)
    traits["chatter"] = (vectors @ lexicon().chatter.T).max(axis=1)
    commonplaces = count_terms((map(str, commonplaces_made_in(remark.text)) for remark in remarks), "commonplace")
    return Reading(vectors, kinds, counts, _stances(texts), traits, commonplaces)


def _vectors(sentences: Sentences, edits: list[Edit]) -> Floats:
    """The sum of a remark's sentences and of its edit, in which longer and more request-like sentences weigh more."""
    lengths = np.array([len(text.split()) for texts in sentences.texts for text in texts], np.float32)
    weights = np.sqrt(lengths) * np.exp(FOCUS * (sentences.kinds.max(axis=1) - USUAL_CLOSENESS))
    described = [" ".join([edit.summary, *(edit.names if edit.is_small else [])]).strip() for edit in edits]
    edited = EDIT_WEIGHT * sentence_vectors(described, lexicon().centre)
    return unit(sentences.owners @ (sentences.vectors * weights[:, None]) + edited)


def _best_kinds(sentences: Sentences) -> Floats:
    best = np.zeros((len(sentences.texts), sentences.kinds.shape[1]), np.float32)
    has_any = np.diff(sentences.owners.indptr) > 0
    if has_any.any():
        best[has_any] = np.maximum.reduceat(sentences.kinds, sentences.owners.indptr[:-1][has_any])
    return best


def _stances(texts: list[str]) -> Sparse:
    found = [demands(text) for text in texts]
    wanted = count_terms(({demand.subject for demand in each if demand.is_wanted} for each in found), "stance")
    unwanted = count_terms(({demand.subject for demand in each if not demand.is_wanted} for each in found), "stance")
    return wanted - unwanted


def _traits(remarks: Sequence[Remark], texts: list[str], edits: list[Edit]) -> dict[str, list[float]]:
    return {
        "length": [math.log1p(len(text.split())) for text in texts],
        "wordless": [not text for text in texts],
        "empty": [not text and not edit.terms for text, edit in zip(texts, edits, strict=True)],
        "layout": [bool(edit.summary) and not edit.added and not edit.removed for edit in edits],
        "prose_file": [remark.path.endswith(PROSE_FILES) for remark in remarks],
        "inline": [remark.kind == CommentKind.INLINE for remark in remarks],
        **{name: [remark.category == name for remark in remarks] for name in TELLING_CATEGORIES},
    }
