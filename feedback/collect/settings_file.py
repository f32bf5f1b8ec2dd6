"""Reads loreli.yml, and names the line and the cause of each fault."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, Literal

import yaml
from pydantic import BaseModel, Field, ValidationError

from feedback.categories import CATEGORIES
from feedback.configuration import FILE_NAME, THRESHOLDS

MAX_FILE_CHARACTERS = 200_000
MAX_NESTING = 50
LEAST_LIKENESS_OF_A_TYPO = 0.8


class _Section(BaseModel):
    """The `feedback` section. Each description completes "must be …"."""

    enabled: bool = Field(True, description="true or false")
    threshold: int = Field(
        0, ge=THRESHOLDS[0], le=THRESHOLDS[-1], description=f"a whole number from {THRESHOLDS[0]} to {THRESHOLDS[-1]}"
    )
    categories: list[Literal[CATEGORIES]] = Field([], description="a list, such as [naming, testing]")  # type: ignore[valid-type]


SETTINGS = _Section.model_fields


class ConfigurationError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"{FILE_NAME}, line {line}: {cause}")


def read_settings_file(text: str) -> dict[str, Any]:
    """Returns the values that the `feedback` section sets. Every other key belongs to Loreli and is left alone."""
    top = _fields(_parse(text), "the file", ours=("feedback",))
    if "feedback" in top and _is_null(top["feedback"]) and (stray := next(filter(SETTINGS.__contains__, top), None)):
        raise _problem(top[stray], f"`{stray}` must be indented under `feedback`, with ordinary spaces.")
    fields = _fields(top.get("feedback"), "feedback", ours=SETTINGS)
    _refuse_typos(fields)
    return _validate({key: node for key, node in fields.items() if key in SETTINGS and not _is_null(node)})


def _validate(nodes: Mapping[str, yaml.Node]) -> dict[str, Any]:
    words = {
        key: list(dict.fromkeys(map(_word, node.value))) if isinstance(node, yaml.SequenceNode) else _word(node)
        for key, node in nodes.items()
    }
    try:
        return _Section.model_validate(words).model_dump(exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        key, word = str(first["loc"][0]), first["input"]
        if first["type"] != "literal_error":
            raise _problem(nodes[key], f"`{key}` must be {SETTINGS[key].description}.") from None
        item = next(item for item in nodes[key].value if _word(item) == word)
        raise _problem(item, f"`{word[:40]}` is not a category. Choose from {', '.join(CATEGORIES)}.") from None


def _parse(text: str) -> yaml.Node | None:
    """Parses into nodes rather than values, since nodes know their line and aliases are not expanded."""
    if len(text) > MAX_FILE_CHARACTERS:
        raise ConfigurationError(1, f"the file is longer than {MAX_FILE_CHARACTERS:,} characters.")
    try:
        depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING and event.start_mark:
                raise ConfigurationError(event.start_mark.line + 1, f"nested more than {MAX_NESTING} deep.")
        node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigurationError(line, _explain(error, text)) from error
    except yaml.reader.ReaderError as error:
        raise ConfigurationError(text.count("\n", 0, error.position) + 1, f"{error.reason}.") from error
    return node


def _explain(error: yaml.MarkedYAMLError, text: str) -> str:
    """Returns PyYAML's message, naming any invisible character that is the likely cause."""
    is_half_a_sentence = str(error.problem).startswith("but ")
    cause = f"{error.context}, {error.problem}." if is_half_a_sentence else f"{error.problem}."
    if "'\\t'" in cause:
        return f"{cause} Indent with spaces, not tabs."
    for number, line in enumerate(text.split("\n"), 1):
        if "\xa0" in line.partition("#")[0]:
            return f"{cause} Line {number} has a no-break space, which YAML does not take for a space."
    return cause


def _refuse_typos(fields: Mapping[str, yaml.Node]) -> None:
    """Refuses a key that is nearly the name of an unset setting. Other unknown keys may be Loreli's."""
    unset = [name for name in SETTINGS if name not in fields]
    for key, value in fields.items():
        if meant := get_close_matches(key.partition(":")[0][:40], unset, 1, LEAST_LIKENESS_OF_A_TYPO):
            raise _problem(value, f"`{key[:40]}` is not a setting. Did you mean `{meant[0]}: …`?")


def _problem(node: yaml.Node, cause: str) -> ConfigurationError:
    return ConfigurationError(node.start_mark.line + 1, cause)


def _is_null(node: yaml.Node | None) -> bool:
    return node is None or node.tag.endswith(":null")


def _word(node: yaml.Node) -> str:
    return str(node.value).strip().lower() if isinstance(node, yaml.ScalarNode) else ""


def _fields(node: yaml.Node | None, name: str, *, ours: Collection[str]) -> dict[str, yaml.Node]:
    if node is None or _is_null(node):
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise _problem(node, f"{name} must hold `key: value` lines.")
    fields: dict[str, yaml.Node] = {}
    for mapping in _with_merged(node):
        own: dict[str, yaml.Node] = {}
        for key, value in mapping.value:
            if _word(key) in own and _word(key) in ours:
                raise _problem(key, f"`{_word(key)}` is set twice.")
            own[_word(key)] = value
        for word, value in own.items():
            fields.setdefault(word, value)
    return fields


def _with_merged(mapping: yaml.MappingNode) -> Iterator[yaml.MappingNode]:
    """Yields the mapping and those that its `<<` keys name, strongest first. Each comes once, as aliases can loop."""
    waiting: list[yaml.Node] = [mapping]
    seen = set()
    while waiting:
        node = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, yaml.SequenceNode):
            waiting += reversed(node.value)
        elif isinstance(node, yaml.MappingNode):
            yield node
            waiting += [value for key, value in node.value if _word(key) == "<<"]
