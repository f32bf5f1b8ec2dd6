"""Hides credentials that someone pasted into a comment, so that quoting it does not spread them."""

import re

MASK = "[masked]"
SHORTEST_PASSWORD = 6
SHORTEST_TOKEN = 12
LONGEST_WORD = 19

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]{1,50}-----|\Z)", re.DOTALL
)
_KNOWN_SHAPES = (
    r"gh[pousr]_[A-Za-z0-9]{20,}+",
    r"github_pat_\w{20,}+",
    r"(?:glpat|pypi)-(?=[\w-]{0,40}[A-Z0-9])[\w-]{20,}+",
    r"(?:npm|hf)_[A-Za-z0-9]{30,}+",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    r"AIza[\w-]{35}",
    r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}+",
    r"(?<=hooks\.slack\.com/services/)[A-Za-z0-9/]{20,}+",
    r"sk-(?:(?=[\w-]{0,40}[A-Z0-9])[\w-]{20,}+|[a-z]{20,}+)",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+",
    r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
)
_TOKEN = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(_KNOWN_SHAPES)})", re.ASCII)
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,200}+:)(?![$<{*\[])[^\s/]{1,200}(?=@)")
_AUTHORIZATION = re.compile(
    r"""(\bauthorization["']?:[ ]?["']?(?:bearer|basic|token)[ ]|\bbearer[ ])([\w.~+/=-]{8,}+)""", re.IGNORECASE
)
_ASSIGNMENT = re.compile(
    r"""(?P<name>password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)
    ["']?(?P<sign>[ ]?=[ ]?|:[ ]?)
    (?:"(?P<double>[^"\n]{1,200}+)"|'(?P<single>[^'\n]{1,200}+)'|(?P<bare>[^\s"'`,;&=)]++))""",
    re.IGNORECASE | re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"[$<{%*\[(.…\\]|(?:none|null|nil|true|false|undefined)$", re.IGNORECASE)
_EXPRESSION = re.compile(r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+[(\[]|[A-Za-z_]++(?:\.[A-Za-z_]\w*+)++\.?$")
_VARIABLE = re.compile(r"(?:[a-z]++_)++[a-z]++|(?:[A-Z]++_)++[A-Z]++|[a-zA-Z]{0,20}(?i:password|passwd|pwd|pw|pass)")


def mask_credentials(text: str) -> str:
    text = _TOKEN.sub(MASK, _PRIVATE_KEY.sub(MASK, text))
    text = _URL_PASSWORD.sub(rf"\1{MASK}", text)
    text = _AUTHORIZATION.sub(_mask_authorization, text)
    return _ASSIGNMENT.sub(_mask_assignment, text)


def _mask_authorization(header: re.Match[str]) -> str:
    prefix, value = header.groups()
    is_header = prefix.lower().startswith("authorization")
    is_word = value.rstrip(".").replace("-", "").isalpha() and value[1:].islower() and len(value) <= LONGEST_WORD
    if _VARIABLE.fullmatch(value) or (is_word and not is_header):
        return header[0]
    return prefix + MASK


def _mask_assignment(assignment: re.Match[str]) -> str:
    group = assignment.lastgroup or "bare"
    if not _is_secret(assignment[group], assignment["name"].lower(), assignment["sign"], is_quoted=group != "bare"):
        return assignment[0]
    start, end = (position - assignment.start() for position in assignment.span(group))
    return assignment[0][:start] + MASK + assignment[0][end:]


def _is_secret(value: str, name: str, sign: str, *, is_quoted: bool) -> bool:
    """Whether an assigned value is a secret. A password can be any word, but a token has to look random."""
    if _PLACEHOLDER.match(value) or (not is_quoted and _EXPRESSION.match(value)):
        return False
    is_mixed = any(character.isdigit() for character in value) and any(character.isalpha() for character in value)
    is_long_enough = len(value) >= SHORTEST_PASSWORD
    if name.startswith("pass"):
        return is_quoted or (is_mixed and is_long_enough) or (sign == "=" and not _VARIABLE.fullmatch(value))
    if " " in value:
        return False
    return (is_mixed and len(value) >= SHORTEST_TOKEN) or (name != "token" and is_quoted and is_long_enough)
