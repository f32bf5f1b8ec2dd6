"""The instruction files that a rule can go into."""

import posixpath
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from promotions.rulefiles.links import follow_links, source_paths
from promotions.rulefiles.ownership import GENERATOR_INPUT, generated
from promotions.rulefiles.records import Files, RepoFile, RuleFileError


@dataclass(frozen=True)
class SizeLimit:
    amount: int
    unit: Literal["bytes", "characters", "lines"]
    consequence: str


@dataclass(frozen=True)
class Target:
    key: str
    label: str  # Other tools read this from the discussion's checkbox line.
    use: str
    path: str  # NAME stands for a name made from the rule.
    path_pattern: str = ""  # Where else such a file may be.
    limit: SizeLimit | None = None

    @property
    def takes_scope(self) -> bool:
        """Whether each rule gets a file of its own, with its scope in the front matter."""
        return "NAME" in self.path

    def matches(self, path: str) -> bool:
        return bool(re.fullmatch(self.path_pattern or re.escape(self.path), path))


class SuggestedTarget(NamedTuple):
    key: str
    why: str
    custom_path: str = ""


_ALL = (
    Target(
        "agents",
        "AGENTS.md",
        "standards for every coding agent",
        "AGENTS.md",
        r"(.*/)?AGENTS(\.override)?\.md",
        SizeLimit(32 * 1024, "bytes", "Codex silently drops the rest"),
    ),
    Target("planner", "Planner prompt", "how work is planned", ".loreli/planner.md"),
    Target("reviewer", "Reviewer prompt", "what reviews check", ".loreli/review.md"),
    Target("action", "Action prompt", "how changes are written", ".loreli/action.md"),
    Target("risk", "Risk prompt", "what counts as risky", ".loreli/risk.md"),
    Target(
        "claude",
        "CLAUDE.md",
        "instructions for Claude Code",
        "CLAUDE.md",
        r"(.*/)?CLAUDE\.md",
        SizeLimit(200, "lines", "Claude Code follows longer files less reliably"),
    ),
    Target(
        "claude-rule",
        "Claude rule",
        "Claude Code, for chosen paths",
        ".claude/rules/NAME.md",
        r"\.claude/rules/.+\.md",
    ),
    Target("cursor", "Cursor rule", "Cursor, for chosen paths", ".cursor/rules/NAME.mdc", r"\.cursor/rules/.+\.mdc"),
    Target(
        "bugbot",
        "Bugbot rules",
        "what Cursor's Bugbot checks",
        ".cursor/BUGBOT.md",
        r"(.*/)?\.cursor/BUGBOT\.md",
        SizeLimit(30_000, "characters", "Bugbot does not read the rest"),
    ),
    Target("copilot", "Copilot instructions", "Copilot, for the whole repository", ".github/copilot-instructions.md"),
    Target(
        "copilot-path",
        "Copilot path instructions",
        "Copilot, for chosen paths",
        ".github/instructions/NAME.instructions.md",
        r"\.github/instructions/.+\.instructions\.md",
    ),
    Target("gemini", "GEMINI.md", "instructions for Gemini", "GEMINI.md", r"(.*/)?GEMINI\.md"),
    Target("review", "REVIEW.md", "what review bots check", "REVIEW.md"),
    Target(
        "contributing",
        "CONTRIBUTING.md",
        "guidance for people",
        "CONTRIBUTING.md",
        r"(\.github/|docs/)?(?i:contributing\.md)",
    ),
    Target("custom", "Another file", "a Markdown file of your choice", ""),
)
TARGETS: dict[str, Target] = {target.key: target for target in _ALL}
LORELI_TARGETS = ("planner", "reviewer", "action", "risk")

# Files that agents load for every change come first.
_SUGGESTION_ORDER = (
    *("agents", "claude", "copilot", "gemini"),
    *("cursor", "claude-rule", "copilot-path"),
    *("review", "bugbot", "contributing"),
)
_OTHER_PEOPLES_FOLDERS = frozenset({"node_modules", "vendor", "third_party", "site-packages"})


def target_of(path: str) -> Target | None:
    if not path or _OTHER_PEOPLES_FOLDERS.intersection(path.split("/")):
        return None
    return next((target for target in _ALL if target.matches(path)), None)


def is_instruction_file(path: str) -> bool:
    return target_of(path) is not None


def is_loreli_file(path: str) -> bool:
    return path == "loreli.yml" or path.startswith(".loreli/")


def targets_in_use(files: Files) -> list[str]:
    """Lists the keys of the targets that the repository has a file for, in the order of TARGETS."""
    used = {target_of(path) for path in files}
    return [target.key for target in _ALL if target in used]


def suggest_target(files: Files, uses_loreli: bool, from_pulls: int, from_discussions: int) -> SuggestedTarget:
    """Suggests a file that can take a rule. For one that is generated, that is its source."""
    if uses_loreli or any(map(is_loreli_file, files)):
        key, why = _suggest_for_loreli(from_pulls, from_discussions)
        if can_be_edited(files, TARGETS[key].path):
            return SuggestedTarget(key, why)
    existing = [
        (target, path)
        for target in map(TARGETS.__getitem__, _SUGGESTION_ORDER)
        for path in sorted(files)
        if target.matches(path) and not _is_for_one_folder(target, path)
    ]
    inputs = [path for path in sorted(files) if GENERATOR_INPUT.fullmatch(path) and can_be_edited(files, path)]
    for target, path in existing:
        if (file := _destination(files, path)) and (sources := source_paths(files, file.path)):
            return SuggestedTarget("custom", f"{path} is generated from it.", sources[0])
        if can_be_edited(files, path) and not inputs:
            shown = posixpath.dirname(target.path) + "/" if target.takes_scope else path
            return SuggestedTarget(target.key, f"This repository already has {shown}.")
    if inputs:
        main = min(inputs, key=lambda path: posixpath.basename(path) not in ("AGENTS.md", "overview.md"))
        return SuggestedTarget("custom", "This repository generates its agents' files from that folder.", main)
    if can_be_edited(files, "AGENTS.md"):
        return SuggestedTarget(
            "agents", "Most coding agents read AGENTS.md, and this repository has no instruction file to add to."
        )
    return SuggestedTarget("review", "AGENTS.md is generated or cannot be edited, and no source of it can take a rule.")


def _suggest_for_loreli(from_pulls: int, from_discussions: int) -> tuple[str, str]:
    total = from_pulls + from_discussions
    if from_discussions > from_pulls:
        return "planner", f"Most of the evidence ({from_discussions} of {total}) is from plan discussions."
    if from_pulls > from_discussions:
        return "action", f"Most of the evidence ({from_pulls} of {total}) is from pull requests."
    return "agents", "The evidence is split evenly between plan discussions and pull requests."


def _is_for_one_folder(target: Target, path: str) -> bool:
    if target.takes_scope or target.key == "contributing":
        return False
    return path not in (target.path, ".claude/CLAUDE.md")


def can_be_edited(files: Files, path: str) -> bool:
    file = _destination(files, path)
    return file is not None and file.is_editable and not generated(file)


def _destination(files: Files, path: str) -> RepoFile | None:
    """Finds the file behind any links, which is empty if it is still to be created. None if the links are broken."""
    try:
        path = follow_links(files, path)
    except RuleFileError:
        return None
    return files.get(path, RepoFile(path, ""))
