import re

import pytest
import yaml

from promotions.rulefiles.editing import plan_addition
from promotions.rulefiles.records import RepoFile, Rule, RuleFileError
from promotions.rulefiles.sizes import sizes

RULE = Rule("0000000a", "Don't log tokens.")
SCOPED = Rule("0000000a", 'Say "why": always', scope=("src/", "**/*.{ts,tsx}"))


def repository(texts):
    """A text that starts with "-> " makes a symlink."""
    return {
        path: RepoFile(path, "", text[3:]) if text.startswith("-> ") else RepoFile(path, text)
        for path, text in texts.items()
    }


@pytest.mark.parametrize(
    ("key", "texts", "path"),
    [
        ("claude", {}, "CLAUDE.md"),
        ("claude", {"CLAUDE.md": "-> AGENTS.md", "AGENTS.md": "Text."}, "AGENTS.md"),
        ("claude", {"CLAUDE.md": "-> AGENTS.md"}, "AGENTS.md"),
        ("claude", {"CLAUDE.md": "\ufeff# Claude\r\n\r\n@AGENTS.md\r\n", "AGENTS.md": "@other.md"}, "AGENTS.md"),
        ("claude", {"CLAUDE.md": "@AGENTS.md\n\nBe brief.\n", "AGENTS.md": "Text."}, "CLAUDE.md"),
        ("claude", {".claude/CLAUDE.md": "Text."}, ".claude/CLAUDE.md"),
        ("claude", {".claude/CLAUDE.md": "@../AGENTS.md", "AGENTS.md": "-> docs/a.md", "docs/a.md": ""}, "docs/a.md"),
        ("gemini", {"GEMINI.md": "@./AGENTS.md", "AGENTS.md": ""}, "AGENTS.md"),
        ("review", {"REVIEW.md": "@AGENTS.md", "AGENTS.md": ""}, "REVIEW.md"),
        ("agents", {"agents.md": "Text."}, "agents.md"),
        ("contributing", {"docs/contributing.md": "", "Contributing.md": ""}, "Contributing.md"),
        ("contributing", {".github/CONTRIBUTING.MD": "", "CONTRIBUTING.md": ""}, ".github/CONTRIBUTING.MD"),
        ("contributing", {"docs/CONTRIBUTING.md": ""}, "docs/CONTRIBUTING.md"),
        ("cursor", {}, ".cursor/rules/dont-log-tokens.mdc"),
        ("cursor", {".cursor/rules/Dont-Log-Tokens.mdc": "Other."}, ".cursor/rules/dont-log-tokens-0000000a.mdc"),
        ("claude-rule", {".claude/rules": "-> ../rules"}, "rules/dont-log-tokens.md"),
    ],
)
def test_where_a_rule_goes(key, texts, path):
    edit = plan_addition(repository(texts), key, RULE)
    assert (edit.path, edit.before) == (path, texts.get(path))


@pytest.mark.parametrize(
    ("key", "texts", "cause"),
    [
        ("claude", {"CLAUDE.md": "-> AGENTS.md", "AGENTS.md": "-> CLAUDE.md"}, "loop"),
        ("claude", {"CLAUDE.md": "@a.md", "a.md": "@CLAUDE.md"}, "loop"),
        ("claude", {"CLAUDE.md": "-> ../AGENTS.md"}, "outside the repository"),
        ("claude", {"CLAUDE.md": "-> /notes/a.md"}, "outside the repository"),
        ("claude", {"CLAUDE.md": "@~/notes.md"}, "outside the repository"),
        ("claude", {"CLAUDE.md": "-> .github/workflows/triage.md"}, "workflow"),
        ("claude", {"CLAUDE.md": "@setup.py"}, "not a Markdown file"),
        ("contributing", {"CONTRIBUTING.rst": ""}, "not a Markdown file"),
        ("nonsense", {}, "no target 'nonsense'"),
    ],
)
def test_refused_targets(key, texts, cause):
    with pytest.raises(RuleFileError, match=cause):
        plan_addition(repository(texts), key, RULE)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (" ", "Give the path"),
        ("docs\\a.md", "backslash"),
        ("docs/../../a.md", "'..'"),
        ("/a.md", "absolute"),
        ("C:/a.md", "absolute"),
        ("a\n.md", "control"),
        ("a\u202e.md", "invisible"),
        ("a.py", "not a Markdown"),
        ("a" * 300 + ".md", "too long"),
        ("./.GitHub//Workflows/a.md", "workflow"),
        (".github/workflows./a.md", "portable"),
        ("sub/.GIT/a.md", "git's own"),
        ("unread.md", "not been read"),
        ("UNREAD.md", "not been read"),
        ("linked/a.md", "linked is a file, a link"),
        ("folder.md", "is a folder"),
        ("huge.md", "too large or is not UTF-8"),
    ],
)
def test_refused_custom_paths(path, cause):
    files = {"huge.md": RepoFile("huge.md", "", is_editable=False)}
    with pytest.raises(RuleFileError, match=re.escape(cause)):
        plan_addition(files, "custom", RULE, path, tree_paths={"unread.md", "linked", "folder.md/a"})


def test_a_custom_path_is_tidied():
    assert plan_addition({}, "custom", RULE, " ./my docs//règles.md").path == "my docs/règles.md"


def test_each_scoped_format_has_its_own_front_matter():
    def front_matter(key):
        return plan_addition({}, key, SCOPED).after.split("---\n")[1]

    assert yaml.safe_load(front_matter("claude-rule")) == {"paths": ["src/**", "**/*.{ts,tsx}"]}
    assert yaml.safe_load(front_matter("copilot-path")) == {"applyTo": "src/**,**/*.ts,**/*.tsx"}
    assert front_matter("cursor").splitlines() == [
        r'description: "Say \"why\": always"',
        "globs: src/**,**/*.ts,**/*.tsx",
        "alwaysApply: false",
    ]


@pytest.mark.parametrize(("key", "start"), [("claude-rule", "# "), ("copilot-path", '---\napplyTo: "**"\n')])
def test_without_a_scope_a_scoped_file_always_applies(key, start):
    assert plan_addition({}, key, RULE).after.startswith(start)


@pytest.mark.parametrize("glob", ["a\nalwaysApply: true", "a`b", "../a", "a,b", "{a,b}" * 30])
def test_refused_scopes(glob):
    with pytest.raises(RuleFileError, match="pattern"):
        plan_addition({}, "cursor", Rule("0000000a", "Text.", scope=(glob,)))


def test_a_rule_without_latin_letters_still_gets_a_name():
    assert plan_addition({}, "cursor", Rule("0000000a", "テストを書く")).path == ".cursor/rules/rule-0000000a.mdc"


@pytest.mark.parametrize(
    ("key", "texts", "warning"),
    [
        ("agents", {"AGENTS.override.md": "Text."}, "Codex reads AGENTS.override.md instead"),
        ("claude", {"AGENTS.md": "Text."}, "may stop Claude Code"),
        ("agents", {"AGENTS.md": "é" * 15_000}, "close to the limit of 32,768"),
        ("agents", {"AGENTS.md": "a" * 16_000, "web/AGENTS.md": "b" * 16_760}, "AGENTS.md plus web/AGENTS.md"),
        ("agents", {"AGENTS.md": "a\n" * 199, "CLAUDE.md": "-> AGENTS.md"}, "203 lines, over the limit of 200"),
        ("bugbot", {".cursor/BUGBOT.md": "é" * 29_990}, "characters, over the limit of 30,000"),
    ],
)
def test_warnings(key, texts, warning):
    [given] = plan_addition(repository(texts), key, RULE).warnings
    assert warning in given


def test_sizes_follow_codexs_chain():
    texts = {"AGENTS.md": "a", "AGENTS.override.md": "bb", "x/y/AGENTS.md": "cccc", "REVIEW.md": "é", "b.md": "b"}
    found = {size.path: (size.used, size.limit and size.limit.amount) for size in sizes(repository(texts))}
    assert found == {
        "AGENTS.md": (1, 32768),
        "AGENTS.override.md": (2, 32768),
        "x/y/AGENTS.md": (6, 32768),
        "REVIEW.md": (2, None),
    }
