import pytest

from promotions.rulefiles.directives import directives_in
from promotions.rulefiles.records import RepoFile

AGENTS = """\
# Working on the shop

The back end is Django. Prices must be whole cents.

## Setup

- Run `make dev` to serve the shop.
- Run `make test` before you push.

## Conventions

- Use the logger instead
  of `print()`. It reaches the workers' log.
- Is your change small?

```sh
Never read this as a rule.
```

<!-- Always ignore this. -->

## Don't

- Edit generated files.
"""
RULE = "Use tabs for indentation."


def found_in(files):
    return directives_in({path: RepoFile(path, text) for path, text in files.items()})


@pytest.mark.parametrize("text", [AGENTS, "\ufeff" + AGENTS.replace("\n", "\r\n"), AGENTS.rstrip()])
def test_only_what_says_what_to_do_is_a_rule(text):
    assert [(each.line, each.text) for each in found_in({"AGENTS.md": text, "README.md": RULE})] == [
        (3, "Prices must be whole cents."),
        (8, "Run `make test` before you push."),
        (12, "Use the logger instead of `print()`."),
        (24, "Don't edit generated files."),
    ]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("## Don't\n- Use `print()`. Use the logger instead.", ["Don't use `print()`.", "Use the logger instead."]),
        ("## Don't\n- Edit [generated files](docs/gen.md).", ["Don't edit [generated files](docs/gen.md)."]),
        ("## Avoid\n- Global state\n- API keys in logs", ["Avoid global state", "Avoid API keys in logs"]),
        ("## Forbidden\n- Using `eval()`", ["Avoid using `eval()`"]),
        ("You must not:\n\n- Use wildcard imports", ["Don't use wildcard imports"]),
        ("**Never do the following:**\n- **Use** wildcard imports", ["Don't **use** wildcard imports"]),
        ("- **Don't**\n  - Use `print()`\n- Keep functions short", ["Don't use `print()`", "Keep functions short"]),
        ("- Never:\n  - Use tabs\n- Always:\n  - Use spaces", ["Don't use tabs", "Use spaces"]),
        ("In any test, **do not**:\n\n- Use sleep\n\nIn docs:\n\n- Use lists", ["Don't use sleep", "Use lists"]),
        (
            "Log what failed, but secrets never.\n\n- Use the cache",
            ["Log what failed, but secrets never.", "Use the cache"],
        ),
        ("## Checklist\n- [ ] Add a changelog entry", ["Add a changelog entry"]),
    ],
)
def test_a_rule_means_the_same_outside_its_list(text, rules):
    assert [each.text for each in found_in({"AGENTS.md": text})] == rules


@pytest.mark.parametrize(
    "unclear",
    ["### Tests\n- Use sleep", "These keep coming up:\n\n- Use sleep", "- Testing:\n  - Use sleep", "Use sleep."],
)
def test_what_could_be_a_ban_or_its_advice_is_no_rule(unclear):
    text = f"## Don'ts\n{unclear}\n\n### Git\n- Never commit secrets\n\n## Style\n- Use tabs"

    assert [each.text for each in found_in({"AGENTS.md": text})] == ["Never commit secrets", "Use tabs"]


@pytest.mark.parametrize(
    ("path", "front_matter", "scope"),
    [
        ("web/AGENTS.md", "", ("web/**",)),
        (".claude/CLAUDE.md", "", ()),
        (".claude/rules/web.md", '---\npaths:\n  - "web/**/*.{ts,tsx}"\n---\n', ("web/**/*.{ts,tsx}",)),
        (".cursor/rules/web.mdc", "---\nglobs: *.ts,web/**\nalwaysApply: false\n---\n", ("**/*.ts", "web/**")),
        (".cursor/rules/web.mdc", "---\nglobs: *.ts\nalwaysApply: true\n---\n", ()),
        (".github/instructions/all.instructions.md", '---\napplyTo: "**"\n---\n', ()),
    ],
)
def test_a_rule_has_its_files_scope(path, front_matter, scope):
    assert [each.scope for each in found_in({path: f"{front_matter}- {RULE}\n"})] == [scope]


def test_an_imported_rule_counts_and_a_copy_does_not():
    files = {"CLAUDE.md": "@docs/style.md\n", "docs/style.md": f"- {RULE}\n", "web/AGENTS.md": f"1. {RULE}\n"}
    assert [each.path for each in found_in(files)] == ["docs/style.md"]
