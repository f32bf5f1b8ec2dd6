"""The formats that keep each rule in a file of its own, with its scope in the front matter."""

import json
import re
import textwrap
import unicodedata

from promotions.rulefiles.records import Rule, RuleFileError
from promotions.rulefiles.wording import checked_scope, one_line

MAX_NAME_LENGTH = 48
MAX_DESCRIPTION_LENGTH = 120
MAX_GLOBS = 100
_BRACES = re.compile(r"\{([^{}]*)\}")


def file_name(rule: Rule) -> str:
    plain = unicodedata.normalize("NFKD", rule.text).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", plain.lower().replace("'", ""))
    if not words:
        return f"rule-{rule.id}"
    return textwrap.wrap(" ".join(words), MAX_NAME_LENGTH)[0].replace(" ", "-")


def front_matter(target_key: str, rule: Rule) -> list[str]:
    scope = checked_scope(rule)
    if target_key == "claude-rule":
        fields = ["paths:", *(f"  - {_quoted(glob)}" for glob in scope)] if scope else []
    elif target_key == "cursor":
        # Cursor does not read this as YAML: quotes would become part of the glob.
        fields = [
            f"description: {_quoted(_description(rule))}",
            f"globs: {_comma_separated(scope)}".rstrip(),
            f"alwaysApply: {'false' if scope else 'true'}",
        ]
    else:
        fields = [f"applyTo: {_quoted(_comma_separated(scope) or '**')}"]
    return ["---", *fields, "---", ""] if fields else []


def expand_braces(glob: str) -> list[str]:
    """Expands `*.{ts,tsx}` into `*.ts` and `*.tsx`."""
    done: list[str] = []
    pending = [glob]
    while pending:
        current = pending.pop(0)
        if match := _BRACES.search(current):
            pending[:0] = [current[: match.start()] + choice + current[match.end() :] for choice in match[1].split(",")]
        else:
            done.append(current)
        if len(done) + len(pending) > MAX_GLOBS:
            raise RuleFileError(f"{glob!r} stands for more than {MAX_GLOBS} patterns. Use a wider one.")
    return list(dict.fromkeys(done))


def _comma_separated(scope: list[str]) -> str:
    globs = [expanded for glob in scope for expanded in expand_braces(glob)]
    for glob in globs:
        if "," in glob:
            raise RuleFileError(f"This target separates patterns with commas, so {glob!r} cannot hold one. Use ?.")
    return ",".join(globs)


def _description(rule: Rule) -> str:
    # Some readers end the front matter at any "---", even one inside quotes.
    text = re.sub(r"-{2,}", "-", one_line(rule.text))
    return text if len(text) <= MAX_DESCRIPTION_LENGTH else text[: MAX_DESCRIPTION_LENGTH - 1] + "…"


def _quoted(text: str) -> str:
    return json.dumps(re.sub("[\ufffe\uffff]", "", text), ensure_ascii=False)  # A JSON string is a YAML string.
