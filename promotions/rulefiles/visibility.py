"""Warns where a rule would be written, and yet an agent would not see it."""

import posixpath
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from promotions.rulefiles.links import loaded_paths, source_paths
from promotions.rulefiles.ownership import GENERATOR_INPUT, generated
from promotions.rulefiles.records import Files
from promotions.rulefiles.targets import LORELI_TARGETS, TARGETS, target_of

# Each agent reads these files of its own, where there are any, and then no AGENTS.md.
_OWN_FILES = {"Claude Code": ("CLAUDE.md", ".claude/CLAUDE.md"), "Gemini CLI": ("GEMINI.md",)}


def visibility_warnings(files: Files, chosen: str, path: str, known: Collection[str]) -> Iterator[str]:
    """Warns of agents that would miss the rule. `chosen` is the target's file, and `path` the one it leads to."""
    folder, name = posixpath.split(chosen if posixpath.basename(chosen) == "AGENTS.md" else path)
    override = files.get(posixpath.join(folder, "AGENTS.override.md"))
    if name == "AGENTS.md" and override and override.text.strip():
        yield (
            f"Codex reads {override.path} instead of {path}, so it will not see this rule. "
            f"To reach Codex, choose “{TARGETS['custom'].label}” and give that path."
        )
    for agent, names in _OWN_FILES.items():
        own = [
            each for above in PurePosixPath(folder, name).parents for n in names if (each := str(above / n)) in files
        ]
        is_meant = name == "AGENTS.md" or chosen in own
        if is_meant and own and not any(path in loaded_paths(files, each) or generated(files[each]) for each in own):
            line = "@" + posixpath.relpath(f"/{path}", f"/{posixpath.dirname(own[0])}")
            yield (
                f"{agent} reads {own[0]}, which does not import {path}, so it may not see this rule. "
                f"Add the line `{line}` to {own[0]}."
            )
    if name == "CLAUDE.md" and path not in files and posixpath.join(folder, "AGENTS.md") in files:
        yield "A new CLAUDE.md may stop Claude Code from reading AGENTS.md. Consider AGENTS.md instead."
    if path.startswith(".cursor/rules/") and not path.endswith(".mdc"):
        yield "Cursor only reads .mdc files in .cursor/rules."
    if GENERATOR_INPUT.fullmatch(path) or any(path in source_paths(files, each) for each in files):
        yield f"Agents read the files that are generated from {path}. Generate them again once the rule is in."
    elif _is_for_agents(path) and (inputs := next(filter(GENERATOR_INPUT.fullmatch, sorted(known)), None)):
        yield f"This repository generates agents' files from {posixpath.dirname(inputs)}/, which may overwrite {path}."


def _is_for_agents(path: str) -> bool:
    target = target_of(path)
    return target is not None and target.key not in ("contributing", "review", *LORELI_TARGETS)
