"""Our detection beside the textbook method: all-MiniLM-L6-v2 and average linkage, on the same comments."""

import io
from importlib.util import find_spec
from typing import Any

import numpy as np
from django.core.management import call_command
from scipy.cluster.hierarchy import fcluster, linkage
from tokenizers import Tokenizer

from benchmarks.figures import Figure, Skipped, corpus, seconds
from feedback.classify.loading import ContextLoader
from feedback.detect import engine
from feedback.detect.service import detect_patterns, request_detection
from feedback.models import Repository

MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH, MOST_TOKENS, DISTANCE = 32, 256, 0.5


def compare() -> list[Figure]:
    """Both have their model loaded before the clock starts, and may use every core."""
    folder = corpus("cython")
    if not (find_spec("onnxruntime") and find_spec("huggingface_hub")):
        raise Skipped("it needs `pip install onnxruntime huggingface_hub`, and downloads the model once")
    import onnxruntime
    from huggingface_hub import hf_hub_download

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_truncation(MOST_TOKENS)
    tokenizer.enable_padding()
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    call_command("import_history", "cython/cython", folder, stdout=io.StringIO(), stderr=io.StringIO())
    repository = Repository.objects.get()
    markers = [context.record for context in ContextLoader(repository).load(repository.markers.all()).values()]
    texts = sorted((f"{marker.text} {marker.suggestion or ''}" for marker in markers), key=len)  # Wastes no padding.

    theirs = seconds(lambda: _cluster(texts, tokenizer, session))
    ours = seconds(lambda: engine.detect(markers))
    request_detection(repository)
    return [
        Figure(f"cython, {len(markers):,} markers: MiniLM and average linkage", theirs, "s"),
        Figure("Our grouping and ranking", ours, "s"),
        Figure("Times faster", theirs / ours),
        Figure("Ours with drafting, identities and storage too", seconds(lambda: detect_patterns(repository)), "s"),
    ]


def _cluster(texts: list[str], tokenizer: Any, session: Any) -> Any:
    vectors = []
    for start in range(0, len(texts), BATCH):
        encodings = tokenizer.encode_batch(texts[start : start + BATCH])
        ids, mask = (np.array([getattr(each, name) for each in encodings]) for name in ("ids", "attention_mask"))
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
        vectors.append((states * mask[..., None]).sum(axis=1))
    return fcluster(linkage(np.concatenate(vectors), "average", "cosine"), DISTANCE, "distance")
