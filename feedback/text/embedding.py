"""Sentence vectors from wordllama, whose weights come in its wheel."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
DIMENSIONS = 256
MAX_CHARACTERS = 2000  # A mean of more tokens than this says nothing more.
BATCH = 2000


@cache
def _model() -> Any:
    root = logging.getLogger()
    level, handlers = root.level, root.handlers[:]
    import wordllama  # Slow to import, and it reconfigures the root logger.

    root.setLevel(level)
    root.handlers[:] = handlers
    # With any other cache_dir it goes to the network for its tokenizer.
    model = wordllama.WordLlama.load(cache_dir=Path(wordllama.__file__).parent, disable_download=True)
    model.tokenizer.no_padding()
    return model


def embed(texts: Sequence[str]) -> Vectors:
    """One unit vector per text, whatever else is in the batch; zeros for an empty text."""
    model = _model()
    vectors = np.zeros((len(texts), DIMENSIONS), dtype=np.float32)
    for start in range(0, len(texts), BATCH):
        batch = [text[:MAX_CHARACTERS] for text in texts[start : start + BATCH]]
        for row, encoding in enumerate(model.tokenizer.encode_batch(batch, add_special_tokens=False), start):
            if encoding.ids:
                vectors[row] = model.embedding[encoding.ids].sum(axis=0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors
