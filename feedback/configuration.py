"""The settings that a repository's loreli.yml can override, and the reading of that file."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import yaml

from feedback.categories import CATEGORIES, EXTRA_CATEGORIES

FILE_NAME = "loreli.yml"
MAX_FILE_CHARACTERS = 200_000
MAX_NESTING = 50
THRESHOLDS = range(2, 1001)
SETTINGS = ("enabled", "threshold", "categories")
LEAST_LIKENESS_OF_A_TYPO = 0.8
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True, slots=True)
class Configuration:
    enabled: bool
    threshold: int
    categories: tuple[str, ...]


class ConfigurationError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"{FILE_NAME}, line {line}: {cause}")


def effective_configuration(dashboard: Configuration, from_file: Mapping[str, Any]) -> Configuration:
    categories = dashboard.categories
    if "categories" in from_file:
        categories = tuple(from_file["categories"])
        # Loreli does not know our extra categories, so a list written for it says nothing about them.
        if not set(categories) & set(EXTRA_CATEGORIES):
            categories += EXTRA_CATEGORIES
    return Configuration(
        from_file.get("enabled", dashboard.enabled), from_file.get("threshold", dashboard.threshold), categories
    )


def read_settings_file(text: str) -> dict[str, Any]:
    """The values that the `feedback` section sets. Every other key belongs to Loreli and is left alone."""
    top = _fields(_parse(text), "the file", ours=("feedback",))
    if "feedback" in top and _is_null(top["feedback"]) and (stray := next(filter(SETTINGS.__contains__, top), None)):
        raise _problem(top[stray], f"`{stray}` must be indented under `feedback`, with ordinary spaces.")
    fields = _fields(top.get("feedback"), "feedback", ours=SETTINGS)
    _refuse_typos(fields)
    readers = {"enabled": _enabled, "threshold": _threshold, "categories": _categories}
    return {key: read(fields[key]) for key, read in readers.items() if key in fields and not _is_null(fields[key])}


def _parse(text: str) -> yaml.Node | None:
    """Nodes rather than values: they know their line, and aliases are not expanded."""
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
        raise ConfigurationError(line, _explained(error, text)) from error
    except yaml.reader.ReaderError as error:
        raise ConfigurationError(text.count("\n", 0, error.position) + 1, f"{error.reason}.") from error
    return node


def _explained(error: yaml.MarkedYAMLError, text: str) -> str:
    """PyYAML's words, and the invisible character that is the likely cause."""
    is_half_a_sentence = str(error.problem).startswith("but ")
    cause = f"{error.context}, {error.problem}." if is_half_a_sentence else f"{error.problem}."
    if "'\\t'" in cause:
        return f"{cause} Indent with spaces, not tabs."
    for number, line in enumerate(text.split("\n"), 1):
        if "\xa0" in line.partition("#")[0]:
            return f"{cause} Line {number} has a no-break space, which YAML does not take for a space."
    return cause


def _refuse_typos(fields: Mapping[str, yaml.Node]) -> None:
    """Unknown keys may be Loreli's, but one that is nearly a missing setting would leave that silently unset."""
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
    """It and those that its `<<` keys name, the strongest first. Each comes once, since aliases can form a loop."""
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


def _enabled(node: yaml.Node) -> bool:
    if _word(node) not in TRUTH:
        raise _problem(node, "`enabled` must be true or false.")
    return TRUTH[_word(node)]


def _threshold(node: yaml.Node) -> int:
    word = _word(node)
    if not (word.isdecimal() and len(word) < 10 and int(word) in THRESHOLDS):
        raise _problem(node, f"`threshold` must be a whole number from {THRESHOLDS[0]} to {THRESHOLDS[-1]}.")
    return int(word)


def _categories(node: yaml.Node) -> list[str]:
    if not isinstance(node, yaml.SequenceNode):
        raise _problem(node, "`categories` must be a list, such as [naming, testing].")
    for item in node.value:
        if _word(item) not in CATEGORIES:
            raise _problem(item, f"`{_word(item)[:40]}` is not a category. Choose from {', '.join(CATEGORIES)}.")
    return list(dict.fromkeys(_word(item) for item in node.value))
