"""Reads the finding in a review bot's comment, and leaves its badges, buttons and prompts behind.

The rules go by shape and not by login, since bots borrow each other's formats and a team may list its own.
"""

import re

from feedback.text.cleaning import clean
from feedback.text.findings import Finding
from feedback.text.html import drop_elements
from feedback.text.markdown import normalise, prose_of
from feedback.text.severity import severity_named, split_severity
from feedback.text.suggestions import read_suggestion

_HEAD_LENGTH = 600  # A severity is given at the top; further down, "critical" is just a word.

_SEVERITY_FIELD = re.compile(
    r"""(?:!\[|\balt=["'])(?:security-)?(?P<image>[\w ]{1,20}?)(?:[ ]badge|[ ]priority|[ ]severity)?[\]"']
    |\*\*(?P<bold>\w++)[ ]severity\*\*
    |\bseverity:\W{1,4}(?P<named>\w++)
    |(?:^|\|[ ])_[^\w\n]{0,4}(?::\w++:[ ])?(?P<italic>[a-z]++)(?:[ ]\(\w++\))?_""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_DOTS = {"🔴": "major", "🟡": "nit", "🟣": "nit"}
_DOT = re.compile(r"([🔴🟡🟣🚩]) ?(?:(?:Important|Nit|Pre-existing)\b ?[:—–-]?)?\s*+")
_REMARK = re.compile(r"\W{0,4}info:", re.IGNORECASE)  # It explains the code, and asks for nothing.
_ITALIC_FIELDS = re.compile(r"\A\s*+_[^\n]{1,60}?_(?: \| _[^\n|]{1,60}_)*+ *+$", re.MULTILINE)
_BOLD_SEVERITY = re.compile(r"\*\*\w++ severity\*\*", re.IGNORECASE)
_DESCRIPTION_END = "<!-- DESCRIPTION END -->"
_TITLE = re.compile(r"\A\s*+(?:#{1,6} [^\n]++|\*\*[^\n]+\*\* *+$)", re.MULTILINE)
_CATEGORY_CHIPS = re.compile(r"(?:<code>[^\w<]{1,4}[\w ]{1,30}</code> *+){1,5}+$", re.MULTILINE)
_NUMBERING = re.compile(r"\A\d{1,3}\\?[.)] ")
_AGENT_PROMPT = re.compile(
    r"^\W{0,6}(?:(?:ai |agent |fix )prompts?|prompts? (?:for|to) (?:all |fix )?[\w ]{0,30}(?:ai|agents?|llms?))\W{0,4}$"
    r"|^\W{0,6}prompts? for (?:ai )?agents?:",
    re.IGNORECASE | re.MULTILINE,
)
_FOOTER = re.compile(
    r"-->$"  # CodeRabbit sometimes closes a comment that it never opened.
    r"|.{0,80}👍.{0,20}👎"
    r"|\W{0,6}(?:useful\? react|(?:was|is) this (?:\w++ )?(?:helpful|useful)|(?:please )?react with|also applies to:"
    r"|(?:addressed|resolved|confirmed as addressed) (?:in commits?|by @)|show more details$|relevant docs$"
    r"|spotted by|copilot uses ai|fix (?:it |this |all )?(?:in|with) \w++(?: \w++)?\W*+$|fix this\W*+$"
    r"|(?:context|rule) used:|committable suggestion|suggested (?:fix|change|implementation)\W*+$"
    r"|generated (?:with|by) |reply (?:with|to this))",
    re.IGNORECASE,
)
_PATCH_LEAD_IN = re.compile(r"(?:apply (?:this|the following) (?:diff|change|fix)|here'?s? ).{0,120}:$", re.IGNORECASE)


def read_finding(body: str) -> Finding:
    body = normalise(body)
    wording = _without_wrapping(body)
    lines = [line for line in clean(wording).split("\n") if not _FOOTER.match(line) and not _PATCH_LEAD_IN.match(line)]
    if lines and _TITLE.match(wording):
        title = lines[0].removeprefix("**").removesuffix("**").strip()
        lines[0] = title if len(lines) == 1 or title.endswith((".", "!", "?", ":")) else f"{title}."
    text = _NUMBERING.sub("", "\n".join(lines))
    if _REMARK.match(text):
        return Finding("")
    dot = _DOT.match(text)
    labelled, text = split_severity(text[dot.end() :] if dot else text)
    severity = _stated_severity(body) or labelled or (_DOTS.get(dot[1], "") if dot else "")
    return Finding(text, severity, read_suggestion(body))


def is_labelled(body: str) -> bool:
    """Whether it opens as a finding does, which a bot's small talk never does."""
    body = normalise(body)
    return bool(_ITALIC_FIELDS.match(body) or _DESCRIPTION_END in body or read_finding(body).severity)


def _stated_severity(body: str) -> str:
    for field in _SEVERITY_FIELD.finditer(body[:_HEAD_LENGTH]):
        if severity := severity_named(field["image"] or field["bold"] or field["named"] or field["italic"]):
            return severity
    return ""


def _without_wrapping(body: str) -> str:
    text = _ITALIC_FIELDS.sub("", body.partition(_DESCRIPTION_END)[0])
    if prompt := _AGENT_PROMPT.search(text):
        text = text[: prompt.start()]
    # A bot's fences hold patches, logs and prompts, and its quotes hold notices.
    text = _CATEGORY_CHIPS.sub("", _BOLD_SEVERITY.sub("", prose_of(text)))
    lines = drop_elements(text, "details").split("\n")
    return "\n".join(line for line in lines if not line.lstrip().startswith(("<sub>", "<sup>")))
