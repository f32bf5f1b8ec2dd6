"""Packs what `place` needs into plain arrays."""

import io
import json
import zlib
from dataclasses import dataclass
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from feedback.detect.engine.arrays import BUCKETS, Features, Sparse
from feedback.detect.engine.matching import Profiles
from feedback.detect.engine.results import StaleIndex
from feedback.detect.engine.space import Background, Points

SMALLEST_WEIGHT = 0.005  # Most of a centre's terms come from one member, and change no likeness.


@dataclass(frozen=True)
class Index:
    background: Background
    profiles: Profiles
    detected: int  # The profiles after this many are those of seeds.
    rules: list[str]  # For each seed, its words if it is a rule alone.


def pack(index: Index) -> bytes:
    centres = index.profiles.centres
    arrays: Features = {
        "header": np.array([index.background.size, index.detected]),
        "rules": np.frombuffer(json.dumps(index.rules).encode(), np.uint8),
        "centre": index.background.centre,
        "thresholds": index.profiles.thresholds,
        "meaning": centres.meaning.astype(np.float16),
        **_sparse_arrays("frequencies", sparse.csr_array(index.background.frequencies.astype(np.int32)[None])),
        **_sparse_arrays("terms", centres.terms),
        **_sparse_arrays("stances", centres.stances),
        **_sparse_arrays("code", centres.code),
    }
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(packed: bytes) -> Index:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(packed), allow_pickle=False) as file:
            arrays = {name: file[name] for name in file.files}
        size, detected = arrays["header"].tolist()
        matrices = (_sparse(arrays, name) for name in ("terms", "stances", "code"))
        centres = Points(arrays["meaning"].astype(np.float32), *matrices)
        background = Background(size, arrays["centre"], _sparse(arrays, "frequencies").toarray()[0])
        return Index(
            background, Profiles(centres, arrays["thresholds"]), detected, json.loads(arrays["rules"].tobytes())
        )
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise StaleIndex(f"The index cannot be read: {error}") from error


def _sparse_arrays(name: str, matrix: Sparse) -> Features:
    kept = matrix * (abs(matrix) >= SMALLEST_WEIGHT)
    return {f"{name}_values": kept.data, f"{name}_columns": kept.indices, f"{name}_starts": kept.indptr}


def _sparse(arrays: Features, name: str) -> Sparse:
    values, columns, starts = (arrays[f"{name}_{part}"] for part in ("values", "columns", "starts"))
    return sparse.csr_array((values, columns, starts), shape=(len(starts) - 1, BUCKETS))
