"""Entries' vectors, at the half precision in which they are stored, so that a stored one equals a fresh one."""

from collections.abc import Iterable, Sequence

import numpy as np

from feedback.text.embedding import DIMENSIONS, Vectors, embed


def vectors_of(texts: Sequence[str]) -> Vectors:
    if not texts:
        return unpack([])  # Spares loading the model.
    return embed([text.replace("`", "").lower() for text in texts]).astype(np.float16).astype(np.float32)


def pack(vector: Vectors) -> bytes:
    return vector.astype("<f2").tobytes()


def unpack(stored: Iterable[bytes | memoryview]) -> Vectors:
    return np.frombuffer(b"".join(stored), dtype="<f2").reshape(-1, DIMENSIONS).astype(np.float32)
