"""The line that `git revert` writes."""

import re

SHORTEST_SHA = 7

_SHA = re.compile(r"[0-9a-f]{7,40}", re.IGNORECASE)
_TRAILER = re.compile(rf"[ \t]*+(?:[-*][ \t]++)?This reverts commit ({_SHA.pattern})(?!\w)", re.IGNORECASE)


def parse_revert_trailer(message: str | None) -> list[str] | None:
    """The SHAs in `This reverts commit <sha>` lines, in lower case and each once, or None if there are none."""
    trailers = (_TRAILER.match(line) for line in (message or "").splitlines())
    return list(dict.fromkeys(trailer[1].lower() for trailer in trailers if trailer)) or None


def is_revert_of(message: str | None, sha: str | None) -> bool:
    return any(is_same_commit(named, sha or "") for named in parse_revert_trailer(message) or ())


def is_same_commit(one: str, other: str) -> bool:
    """Whether two SHAs name one commit. Either may be abbreviated."""
    shorter, longer = sorted((one.lower(), other.lower()), key=len)
    return longer.startswith(shorter) and all(_SHA.fullmatch(sha) for sha in (shorter, longer))
