"""The settings that a repository's loreli.yml can override."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from feedback.categories import EXTRA_CATEGORIES

FILE_NAME = "loreli.yml"
THRESHOLDS = range(2, 1001)


@dataclass(frozen=True, slots=True)
class Configuration:
    enabled: bool
    threshold: int
    categories: tuple[str, ...]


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
