"""Digests that tell a stage when its stored results came from other code, weights or settings."""

import hashlib
import json
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


@cache
def code_digest(*folders: str) -> str:
    """Changes with any source or weights file in these folders, so no upgrade has to remember a version number."""
    digest = hashlib.sha256()
    for folder in folders:
        for file in sorted((PACKAGE / folder).rglob("*")):
            if file.suffix in (".py", ".npz", ".json", ".toml") and "training" not in file.relative_to(PACKAGE).parts:
                digest.update(file.read_bytes())
    return digest.hexdigest()


def digest_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
