"""Writes a rule as Markdown. Its words come from users, so nothing in them may act as structure."""

import re
import unicodedata

from feedback.text.markdown import code_block, split_code_spans
from feedback.text.quoting import JOINERS
from promotions.rulefiles.document import EXAMPLE_LABELS
from promotions.rulefiles.records import Rule, RuleFileError

_HIDDEN_MARK = re.compile(r"(<!--\s*(?:precedent|loreli)):", re.IGNORECASE)
_BLOCK_START = re.compile(r"[#>\[]|[-+*](?=\s|$)|~~~|\d+(?=[.)](?:\s|$))")
# Claude Code and Gemini read a bare @name as a file to import.
_MARKUP = re.compile(r"(?P<name>(?<!\w)@[~./-]{0,20}\w(?:[\w/@-]|\.(?=\w))*+)|\\(?=[^\w\s]|_|$)|<(?=[^\s=])|`")


def one_line(text: str) -> str:
    return " ".join(_visible(text).split())


def sentences_of(rule: Rule, with_scope: bool) -> str:
    """Returns what the rule's line says, without its id."""
    if not re.search(r"\w", rule.text):
        raise RuleFileError("The rule is empty. Write what should be done.")
    parts = [one_line(part) for part in (rule.text, rule.reason) if one_line(part)]
    if with_scope and (scope := checked_scope(rule)):
        parts.append("Applies to " + ", ".join(f"`{glob}`" for glob in scope) + ".")
    closed = [part if part.endswith((".", "!", "?", "。")) else part + "." for part in parts[:-1]]
    line = _HIDDEN_MARK.sub(r"\1 ", " ".join(_inert(part) for part in (*closed, parts[-1])))
    if start := _BLOCK_START.match(line):
        position = start.end() if start[0].isdigit() else 0
        return line[:position] + "\\" + line[position:]
    return line


def rule_lines(rule: Rule, prefix: str, with_scope: bool) -> list[str]:
    """Writes the rule after `prefix` (such as "- "), with its id and its example."""
    lines = [f"{prefix}{sentences_of(rule, with_scope)} <!-- precedent:rule {rule.id} -->"]
    if rule.example and prefix:
        indent = continuation_of(prefix)
        for label, code in zip(EXAMPLE_LABELS, (rule.example.before, rule.example.after), strict=True):
            if _visible(code).strip():
                example = ["", label, "", *_fenced(code, rule.example.language)]
                lines += [indent + line if line else indent.rstrip() for line in example]
    return lines


def heading_text(heading: str) -> str:
    return _HIDDEN_MARK.sub(r"\1 ", _inert(one_line(heading)))


def continuation_of(prefix: str) -> str:
    return re.sub(r"[^>\s]", " ", prefix)


def checked_scope(rule: Rule) -> list[str]:
    globs = [glob.strip().removeprefix("./").lstrip("/") for glob in rule.scope]
    for glob in globs:
        if not glob.isprintable() or re.search(r'[`"\\<>]|: | #|:$', glob) or ".." in glob.split("/"):
            raise RuleFileError(f"{glob!r} is not a path pattern. Write one such as src/**/*.py.")
    return list(dict.fromkeys(glob + "**" if glob.endswith("/") else glob for glob in globs if glob))


def _visible(text: str) -> str:
    """Drops control and direction characters, which could show a reviewer other words than an agent reads."""
    text = re.sub(r"\r\n|[\r\v\f\x1c-\x1e\x85\u2028\u2029]", "\n", text)
    return "".join(
        character
        for character in text
        if character in "\n\t" + JOINERS or unicodedata.category(character) not in ("Cc", "Cf", "Cs", "Co")
    )


def _inert(text: str) -> str:
    pieces = [piece if is_code else _MARKUP.sub(_escaped, piece) for piece, is_code in split_code_spans(text)]
    line = ""
    for piece in pieces:
        # Backticks that touch would be read as one longer run.
        line += " " + piece if line.endswith("`") and piece.startswith("`") else piece
    return line


def _escaped(match: re.Match[str]) -> str:
    if not match["name"]:
        return "\\" + match[0]
    follows_backtick = match.string[: match.start()].endswith(("`", "/"))
    precedes_backtick = match.string[match.end() :].startswith("`")
    return f"{' ' * follows_backtick}`{match[0]}`{' ' * precedes_backtick}"


def _fenced(code: str, language: str) -> list[str]:
    code = _HIDDEN_MARK.sub(r"\1 ", _visible(code)).strip("\n")
    name = language if re.fullmatch(r"[\w+#.-]+", language) else ""
    return [line.rstrip() for line in code_block(code, name).split("\n")]
