"""Removes the HTML that GitHub allows in a comment. Every scan is linear, whatever is left unclosed."""

import re
from collections.abc import Iterator

# Only real elements are removed: `vector<int>` and `<your name>` are what the author wrote.
_INLINE_ELEMENTS = "a|b|code|del|em|font|g-emoji|i|img|ins|kbd|picture|samp|source|span|strike|strong|sub|sup|tt|video"
_BLOCK_ELEMENTS = "blockquote|br|dd|details|div|dl|dt|h[1-6]|hr|li|ol|p|pre|summary|table|tbody|td|th|thead|tr|ul"
_TAG_END = r"(?:\s[^<>]*+|/)?>"
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE_ELEMENTS}){_TAG_END}", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCK_ELEMENTS}){_TAG_END}", re.IGNORECASE)
_CODE_TAG = re.compile(r"</?(?:code|tt)>", re.IGNORECASE)


def hidden_comments(text: str) -> Iterator[tuple[int, int]]:
    """Where each closed HTML comment starts and ends."""
    end = 0
    while (start := text.find("<!--", end)) >= 0 and (closing := text.find("-->", start + 2)) >= 0:
        end = closing + len("-->")
        yield start, end


def drop_comments(text: str) -> str:
    kept = []
    position = 0
    for start, end in hidden_comments(text):
        kept.append(text[position:start])
        position = end
    kept.append(text[position:])
    return "".join(kept)


def drop_elements(text: str, *names: str) -> str:
    """Removes these elements with all that they hold. One that is never closed runs to the end, as in a browser."""
    kept = []
    position = depth = 0
    for tag in re.finditer(rf"<(/?)(?:{'|'.join(names)}){_TAG_END}", text, re.IGNORECASE):
        if depth == 0:
            kept.append(text[position : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        position = tag.end()
    if depth == 0:
        kept.append(text[position:])
    return "".join(kept)


def drop_tags(text: str) -> str:
    return _BLOCK_TAG.sub("\n", _INLINE_TAG.sub("", _CODE_TAG.sub("`", text)))
