"""Groups a model's sentences. They are nearly identical where the request is, so plain clustering does."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from feedback.storage import batched
from feedback.text.embedding import embed
from feedback.text.english import stem
from feedback.text.stance import opposes

Rows = NDArray[np.intp]

GROUP_DISTANCE = 0.4  # The mean distance below which two clusters are one request.
LEAST_ATTACHED = 0.75  # The similarity at which a sentence goes wherever its nearest neighbour is.
MOST_CLUSTERED = 3000  # Clustering takes memory in the square of this.
ROWS_AT_ONCE = 500


class SentenceSpace:
    """Compares sentences half by meaning and half by their words, of which the rare ones count most."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self.sentences = sentences
        self._rows = {sentence: row for row, sentence in enumerate(sentences)}
        self._meaning = embed(sentences)
        self._words = TfidfVectorizer(analyzer=_terms, dtype=np.float32).fit_transform(sentences)

    def similarity(self, these: Sequence[str], those: Sequence[str]) -> NDArray[np.float32]:
        rows, columns = self._rows_of(these), self._rows_of(those)
        by_words = (self._words[rows] @ self._words[columns].T).toarray()
        return np.asarray((self._meaning[rows] @ self._meaning[columns].T + by_words) / 2, dtype=np.float32)

    def attach(self, new: Sequence[str], known: Sequence[str]) -> dict[str, str]:
        """Maps each new sentence that says the same as a known one to that one."""
        attached = {}
        for batch in batched(new if known else (), ROWS_AT_ONCE):
            for sentence, row in zip(batch, self.similarity(batch, known), strict=True):
                if row.max() >= LEAST_ATTACHED and not opposes(sentence, known[row.argmax()]):
                    attached[sentence] = known[row.argmax()]
        return attached

    def cluster(self, sentences: Sequence[str]) -> Iterator[list[str]]:
        """Yields groups of sentences, the most central of each first. Opposites are never in one."""
        for cell in self.neighbourhoods(sentences, MOST_CLUSTERED):
            similarity = self.similarity(cell, cell)
            clusters = defaultdict(list)
            for row, label in enumerate(_labels(similarity)):
                clusters[label].append(row)
            for rows in clusters.values():
                centrality = similarity[np.ix_(rows, rows)].sum(axis=1)
                first, *others = (cell[rows[at]] for at in np.argsort(-centrality.round(4), kind="stable"))
                opposed = [other for other in others if opposes(first, other)]
                yield [first, *(other for other in others if other not in opposed)]
                if opposed:
                    yield opposed

    def neighbourhoods(self, sentences: Sequence[str], most: int) -> Iterator[list[str]]:
        """Cuts the sentences into parts of at most this size, each time across their widest spread in meaning."""
        if len(sentences) <= most:
            yield from [list(sentences)] if sentences else []
            return
        points = self._meaning[self._rows_of(sentences)]
        points = points - points.mean(axis=0)
        widest = np.linalg.eigh(points.T @ points).eigenvectors[:, -1]
        ordered = [sentences[row] for row in np.argsort((points @ widest).round(4), kind="stable")]
        parts = -(-len(ordered) // most)
        cut = len(ordered) * (parts // 2) // parts
        yield from self.neighbourhoods(ordered[:cut], most)
        yield from self.neighbourhoods(ordered[cut:], most)

    def nearest(self, these: Sequence[str], candidates: Sequence[str], most: int) -> list[str]:
        """The candidates that come closest to any of these sentences."""
        if not (these and candidates):
            return []
        closeness = self.similarity(these, candidates).max(axis=0)
        return [candidates[row] for row in np.argsort(-closeness.round(4), kind="stable")[:most]]

    def _rows_of(self, sentences: Sequence[str]) -> Rows:
        return np.array([self._rows[sentence] for sentence in sentences], dtype=np.intp)


def _terms(sentence: str) -> list[str]:
    words = re.findall(r"\w+", sentence.lower())
    return [stem(word) for word in words if word not in ENGLISH_STOP_WORDS] or [sentence]


def _labels(similarity: NDArray[np.float32]) -> list[int]:
    if len(similarity) == 1:
        return [1]
    distances = squareform(np.clip(1 - similarity, 0, None), checks=False)
    return list(fcluster(linkage(distances, "average"), GROUP_DISTANCE, "distance"))
