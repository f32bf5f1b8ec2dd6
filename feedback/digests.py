"""Digests that tell a stage when its stored results came from another version or other settings."""

import hashlib
import json


def digest_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
