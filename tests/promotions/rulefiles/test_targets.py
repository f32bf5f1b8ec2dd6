import pytest

from promotions.rulefiles.links import linked_paths
from promotions.rulefiles.records import RepoFile
from promotions.rulefiles.targets import TARGETS, is_instruction_file, suggest_target, targets_in_use


def having(*paths):
    return {path: RepoFile(path, "Text.\n") for path in paths}


def test_the_labels_and_files_that_loreli_reads():
    assert [(target.key, target.label, target.path) for target in TARGETS.values()][:5] == [
        ("agents", "AGENTS.md", "AGENTS.md"),
        ("planner", "Planner prompt", ".loreli/planner.md"),
        ("reviewer", "Reviewer prompt", ".loreli/review.md"),
        ("action", "Action prompt", ".loreli/action.md"),
        ("risk", "Risk prompt", ".loreli/risk.md"),
    ]


@pytest.mark.parametrize(
    ("path", "key"),
    [
        *((target.path, target.key) for target in TARGETS.values() if target.path),
        ("web/AGENTS.md", "agents"),
        ("AGENTS.override.md", "agents"),
        (".claude/CLAUDE.md", "claude"),
        ("web/.cursor/BUGBOT.md", "bugbot"),
        ("docs/Contributing.MD", "contributing"),
    ],
)
def test_instruction_files(path, key):
    assert is_instruction_file(path)
    assert targets_in_use(having(path, "README.md")) == [key]


@pytest.mark.parametrize(
    "path", ["", "README.md", "MYAGENTS.md", ".cursor/rules/a.md", "docs/REVIEW.md", "node_modules/a/AGENTS.md"]
)
def test_other_files(path):
    assert not is_instruction_file(path)


@pytest.mark.parametrize(
    ("paths", "uses_loreli", "pulls", "discussions", "key", "reason"),
    [
        (["CLAUDE.md"], True, 1, 4, "planner", "4 of 5"),
        ([], True, 4, 1, "action", "4 of 5"),
        ([], True, 3, 3, "agents", "evenly"),
        ([".loreli/risk.md"], False, 5, 0, "action", "5 of 5"),
        (["CLAUDE.md", "AGENTS.md"], False, 0, 5, "agents", "has AGENTS.md"),
        (["web/AGENTS.md", ".claude/CLAUDE.md", "CONTRIBUTING.md"], False, 5, 0, "claude", ".claude/CLAUDE.md"),
        ([".cursor/rules/a.mdc"], False, 5, 0, "cursor", ".cursor/rules/"),
        (["docs/CONTRIBUTING.md"], False, 5, 0, "contributing", "docs/CONTRIBUTING.md"),
        ([], False, 5, 0, "agents", "no instruction file"),
    ],
)
def test_suggested_target(paths, uses_loreli, pulls, discussions, key, reason):
    suggestion = suggest_target(having(*paths), uses_loreli, pulls, discussions)
    assert suggestion[0] == key
    assert reason in suggestion[1]


def test_linked_paths():
    text = "See @../docs/a.md, @b.md and @maintainer.\n\n`@code.md` a@mail.md @~/me.md @../../out.md\n\n```\n@c.md\n```"
    assert linked_paths(RepoFile(".claude/CLAUDE.md", text)) == ["docs/a.md", ".claude/b.md"]
    assert linked_paths(RepoFile(".claude/CLAUDE.md", "", link_target="../AGENTS.md")) == ["AGENTS.md"]
