"""A Markdown file as numbered lines and passages, which can be edited without disturbing a byte elsewhere."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from promotions.rulefiles.donts import AS_WRITTEN, Sense, senses_of

BOM = "\ufeff"
RULE_ID = re.compile(r"<!--\s*precedent:rule\s+([0-9a-f]{8})\s*-->")
EXAMPLE_LABELS = ("Instead of:", "Write:")

# Not str.splitlines, which also splits on form feeds and other characters that Markdown does not.
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_MASK = "\ue000"
_SAYS_NO_ITSELF = re.compile(r"\W*(?:don.?t|do not|never|avoid|no)\b", re.IGNORECASE)


@dataclass(frozen=True)
class DocumentBlock:
    kind: str  # A markdown-it token type, such as "heading_open".
    start: int  # Lines count from 0, and `end` is the first line after.
    end: int
    markup: str


@dataclass(frozen=True)
class Passage:
    """A paragraph, the text of a list item, or a table row."""

    start: int
    end: int
    text: str  # Without the hidden id. A line of the text for each line of the file.
    prefix: str  # What stands before the text on its first line, such as "  - ".
    rule_id: str = ""
    example_lines: int = 0  # How many lines of our example follow `end`.
    is_table_row: bool = False
    sense: Sense = AS_WRITTEN

    @property
    def is_negated(self) -> bool:
        return bool(self.sense.negation)


@lru_cache(maxsize=8)  # Each pattern's preview, and each key typed in it, edits the same file.
def _parsed(text: str) -> tuple[Token, ...]:
    return tuple(_PARSER.parse(text))


class Document:
    def __init__(self, text: str) -> None:
        self._bom = BOM if text.startswith(BOM) else ""
        pairs = [pair for pair in _LINE.findall(text.removeprefix(BOM)) if any(pair)]
        self.lines: list[str] = [line for line, _ in pairs]
        self._endings: list[str] = [ending for _, ending in pairs]

    @cached_property
    def body_start(self) -> int:
        """The first line after the front matter."""
        if self.lines and self.lines[0].rstrip() == "---":
            for number, line in enumerate(self.lines[1:], 1):
                if line.rstrip() == "---":
                    return number + 1
        return 0

    @cached_property
    def _tokens(self) -> tuple[Token, ...]:
        body = "\n".join([""] * self.body_start + self.lines[self.body_start :])
        # An id that re-wrapping left at the start of a line would otherwise end its paragraph.
        body = RULE_ID.sub(lambda match: _MASK + match[0], body)
        # The extra heading is swallowed if, and only if, the last block is never closed.
        return _parsed(body + "\n\n#")

    @cached_property
    def blocks(self) -> list[DocumentBlock]:
        """The top-level blocks."""
        return [
            DocumentBlock(token.type, token.map[0], token.map[1], token.markup)
            for token in self._tokens
            if token.level == 0 and token.map and token.map[0] < len(self.lines)
        ]

    @cached_property
    def code_lines(self) -> set[int]:
        fences = (token.map for token in self._tokens if token.type in ("fence", "code_block") and token.map)
        return {number for start, end in fences for number in range(start, end)}

    @property
    def unclosed_block(self) -> DocumentBlock | None:
        """A code fence or HTML comment that runs to the end, and would swallow whatever is appended."""
        return None if self._tokens[-1].type == "heading_close" else self.blocks[-1]

    @cached_property
    def passages(self) -> list[Passage]:
        passages = []
        senses = senses_of(self._tokens)
        for index, token in enumerate(self._tokens):
            if token.type == "tr_open" and token.map:
                row = self.lines[token.map[0]]
                passages += [replace(each, is_table_row=True) for each in self._split_at_ids(token.map[0], row)]
            elif token.type == "paragraph_open" and token.map:
                found = list(self._split_at_ids(token.map[0], self._tokens[index + 1].content))
                if found and found[-1].prefix:
                    example_end = self._example_end(index + 3, token.level) or found[-1].end
                    found[-1] = replace(found[-1], example_lines=example_end - found[-1].end)
                for each in found:
                    passages.append(each if _SAYS_NO_ITSELF.match(each.text) else replace(each, sense=senses[index]))
        return [passage for passage in passages if passage.text not in EXAMPLE_LABELS]

    def _split_at_ids(self, start: int, content: str) -> Iterator[Passage]:
        """Splits a paragraph after each id, so that lines typed straight below a rule are not part of it."""
        content = content.replace(_MASK + "<!--", "<!--")
        position = 0
        while position < len(content):
            match = RULE_ID.search(content, position)
            is_trailing = match is not None and content[position : match.start()].strip() != ""
            stop = content.find("\n", match.end()) if match and is_trailing else -1
            piece = content[position:stop] if stop >= 0 else content[position:]
            end = start + piece.count("\n") + 1
            first = piece.partition("\n")[0].strip()
            prefix = self.lines[start][: max(self.lines[start].rfind(first), 0)]
            if text := RULE_ID.sub("", piece).strip():
                yield Passage(start, end, text, prefix, match[1] if match else "")
            start, position = end, position + len(piece) + 1

    def _example_end(self, index: int, level: int) -> int:
        end = 0
        while len(tokens := self._tokens[index : index + 4]) == 4:
            opening, label, _, fence = tokens
            is_example = label.content in EXAMPLE_LABELS and fence.type == "fence" and opening.level == level
            if not is_example or not fence.map:
                break
            end, index = min(fence.map[1], len(self.lines)), index + 4
        return end

    def is_blank(self, number: int) -> bool:
        """Whether the line is blank. Lines beyond either end count as blank."""
        return not 0 <= number < len(self.lines) or not self.lines[number].strip(" \t")

    def end_of_text(self, before: int) -> int:
        """Finds the line after the last one, above `before`, that is not blank."""
        while before > 0 and self.is_blank(before - 1):
            before -= 1
        return before

    def with_lines(self, start: int, end: int, new_lines: Sequence[str]) -> str:
        """Returns the whole text with those lines replaced. New lines end as their neighbour does."""
        neighbour = start if end > start else max(start - 1, 0)
        usual = Counter(ending for ending in self._endings if ending).most_common(1)
        ending = "".join(self._endings[neighbour : neighbour + 1]) or (usual[0][0] if usual else "\n")
        lines = [*self.lines[:start], *new_lines, *self.lines[end:]]
        replaced = dict(zip(self.lines[start:end], self._endings[start:end], strict=True))
        new_endings = [replaced.get(line, "") for line in new_lines]
        endings = [each or ending for each in (*self._endings[:start], *new_endings, *self._endings[end:])]
        if endings and self._endings and not self._endings[-1]:
            endings[-1] = ""
        return self._bom + "".join(line + each for line, each in zip(lines, endings, strict=True))
