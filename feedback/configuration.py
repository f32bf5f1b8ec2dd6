"""The settings that a repository's loreli.yml can override, and the reading of that file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from feedback.categories import CATEGORIES, EXTRA_CATEGORIES

FILE_NAME = "loreli.yml"
MAX_FILE_CHARACTERS = 200_000
MAX_NESTING = 50
THRESHOLDS = range(2, 1001)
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
    section = _fields(_parse(text), "the file").get("feedback")
    readers = {"enabled": _enabled, "threshold": _threshold, "categories": _categories}
    fields = _fields(section, "feedback")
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
        raise ConfigurationError(
            error.problem_mark.line + 1 if error.problem_mark else 1, f"{error.problem}."
        ) from error
    except yaml.reader.ReaderError as error:
        raise ConfigurationError(text.count("\n", 0, error.position) + 1, f"{error.reason}.") from error
    return node


def _problem(node: yaml.Node, cause: str) -> ConfigurationError:
    return ConfigurationError(node.start_mark.line + 1, cause)


def _is_null(node: yaml.Node | None) -> bool:
    return node is None or node.tag.endswith(":null")


def _word(node: yaml.Node) -> str:
    return str(node.value).strip().lower() if isinstance(node, yaml.ScalarNode) else ""


def _fields(node: yaml.Node | None, name: str) -> dict[str, yaml.Node]:
    if node is None or _is_null(node):
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise _problem(node, f"{name} must hold `key: value` lines.")
    fields: dict[str, yaml.Node] = {}
    inherited: dict[str, yaml.Node] = {}
    for key, value in node.value:
        if _word(key) == "<<" and isinstance(value, yaml.MappingNode):
            inherited |= {_word(inherited_key): inherited_value for inherited_key, inherited_value in value.value}
        elif _word(key) in fields:
            raise _problem(key, f"`{_word(key)}` is set twice.")
        else:
            fields[_word(key)] = value
    return inherited | fields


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
