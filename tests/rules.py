"""Rules in force, and diffs to check against them."""

from difflib import unified_diff

from promotions.states import State


def add_rule(repository, text, scope=(), state=State.LANDED, markers=(), **fields):
    pattern = repository.patterns.create(fingerprint=f"{repository.patterns.count():012}", is_kept=True)
    repository.promotions.create(pattern=pattern, rule=text, scope=list(scope), state=state, **fields)
    for marker in markers:
        pattern.evidence.create(marker=marker)
    return pattern


def diff_of(files):
    """A diff that adds each path with its text."""
    diffs = (unified_diff([], text.splitlines(), "/dev/null", f"b/{path}", lineterm="") for path, text in files.items())
    return "".join(f"{line}\n" for diff in diffs for line in diff)
