"""Which file a rule for a given target goes into."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass

from promotions.rulefiles.links import follow_links, source_paths
from promotions.rulefiles.locate import locate_in
from promotions.rulefiles.ownership import GENERATOR_INPUT, generated
from promotions.rulefiles.paths import checked_path, is_markdown
from promotions.rulefiles.records import Files, Rule, RuleFileError
from promotions.rulefiles.scoped import file_name
from promotions.rulefiles.targets import TARGETS, Target
from promotions.rulefiles.visibility import visibility_warnings

_FOLDED_TARGET_PATHS = {target.path.casefold() for target in TARGETS.values()}
_CONTRIBUTING_FOLDERS = (".github", "", "docs")  # In the order that GitHub looks.
_CONTRIBUTING_NAME = re.compile(r"contributing\.(md|markdown|rst|txt|adoc)", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    path: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def place_rule(files: Files, target_key: str, rule: Rule, custom_path: str, tree_paths: Collection[str]) -> Place:
    if target_key not in TARGETS:
        raise RuleFileError(f"There is no target {target_key!r}. Choose from: {', '.join(TARGETS)}.")
    known = {*files, *tree_paths}
    wanted = _wanted_path(files, TARGETS[target_key], rule, custom_path, known)
    chosen = existing_spelling(wanted, known)
    path = writable_path(files, chosen)
    if path not in files:
        _check_can_be_created(path, known)
    notes = [f"{chosen} points to {path}, so the rule is written there, once."] if path != chosen else []
    warnings = list(visibility_warnings(files, chosen, path, known))
    if chosen != wanted and target_key != "custom":
        warnings.append(f"The file is spelled {chosen}. On Linux, agents only find {wanted}.")
    return Place(path, tuple(notes), tuple(warnings))


def may_stand_for_a_target(path: str) -> bool:
    """Whether a rule could be placed in this file though it is not spelled as its target is, such as `Agents.md`."""
    folder, name = posixpath.split(path)
    is_guide = folder in _CONTRIBUTING_FOLDERS and _CONTRIBUTING_NAME.fullmatch(name) and is_markdown(name)
    return bool(is_guide or GENERATOR_INPUT.fullmatch(path)) or path.casefold() in _FOLDED_TARGET_PATHS


def writable_path(files: Files, path: str) -> str:
    """Finds the file behind any links, and raises if we may not change it."""
    destination = follow_links(files, path)
    try:
        checked_path(destination)
    except RuleFileError as error:
        if destination == path:
            raise
        raise RuleFileError(f"{path} points to a file that cannot take a rule: {error}") from error
    if destination in files and not files[destination].is_editable:
        raise RuleFileError(f"{destination} is too large or is not UTF-8 text, so it has to be edited by hand.")
    if destination in files and (notice := generated(files[destination])):
        advice = "Choose another target."
        if sources := source_paths(files, destination):
            advice = f"Choose “{TARGETS['custom'].label}” and give its source, {sources[0]}."
        elif notice.sources:
            advice = f"It is made from {notice.sources[0]}. Make the change there, or choose another target."
        raise RuleFileError(f"{destination} is generated, so a change to it would be lost. {advice}")
    return destination


def _wanted_path(files: Files, target: Target, rule: Rule, custom_path: str, known: set[str]) -> str:
    if target.key == "custom":
        return checked_path(custom_path)
    if target.takes_scope:
        return _own_file(files, target, rule, known)
    if target.key == "claude" and "CLAUDE.md" not in known and ".claude/CLAUDE.md" in known:
        return ".claude/CLAUDE.md"
    if target.key == "contributing":
        return _contributing_guide(known) or target.path
    return target.path


def _own_file(files: Files, target: Target, rule: Rule, known: set[str]) -> str:
    for path in sorted(files):
        if target.matches(path) and locate_in(files[path], rule):
            return path
    taken = {path.casefold() for path in known}
    name = file_name(rule)
    for candidate in (name, f"{name}-{rule.id}"):
        path = target.path.replace("NAME", candidate)
        if path.casefold() not in taken:
            return path
    raise RuleFileError(f"{path} already exists and holds something else. Rename it, or reword the rule.")


def _contributing_guide(known: set[str]) -> str:
    guides = [path for path in sorted(known) if _CONTRIBUTING_NAME.fullmatch(posixpath.basename(path))]
    for folder in _CONTRIBUTING_FOLDERS:
        here = [path for path in guides if posixpath.dirname(path) == folder]
        if here:
            return min(here, key=lambda path: not path.lower().endswith(".md"))
    return ""


def existing_spelling(path: str, known: Collection[str]) -> str:
    """Spells the path as the repository does, since macOS and Windows cannot tell names apart by case."""
    if path in known:
        return path
    return min((other for other in known if other.casefold() == path.casefold()), default=path)


def _check_can_be_created(path: str, known: set[str]) -> None:
    folders = {other[:index] for other in known for index, character in enumerate(other) if character == "/"}
    if path in folders:
        raise RuleFileError(f"{path} is a folder. Give the path of a file.")
    if path in known:
        raise RuleFileError(f"{path} exists but has not been read yet. Sync the repository and try again.")
    for parent in known - folders:
        if path.startswith(parent + "/"):
            raise RuleFileError(f"{path} cannot be created, because {parent} is a file, a link or a submodule.")
