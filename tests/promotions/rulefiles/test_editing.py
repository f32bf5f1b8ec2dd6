from dataclasses import replace

import pytest

from promotions.rulefiles.editing import plan_addition, plan_retirement, plan_rewording
from promotions.rulefiles.locate import Location, locate_rule
from promotions.rulefiles.records import Example, RepoFile, Rule, RuleFileError

RULE = Rule("0000000a", "Use f-strings.")
ID = "<!-- precedent:rule 0000000a -->"
LINE = f"- Use f-strings. {ID}"
HEADING = "## Rules from code review <!-- precedent:section -->"
SECTION = f"{HEADING}\n\n{LINE}"


def agents(text):
    return {"AGENTS.md": RepoFile("AGENTS.md", text)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"{SECTION}\n"),
        ("Text.\n\n\n", f"Text.\n\n{SECTION}\n\n\n"),
        ("Text.", f"Text.\n\n{SECTION}"),
        ("\ufeffa\nb\r\n", f"\ufeffa\nb\r\n\r\n{HEADING}\r\n\r\n{LINE}\r\n"),
        ("---\nkey: '```'\n---\n", f"---\nkey: '```'\n---\n\n{SECTION}\n"),
        ("Text.\n\n```\nopen\n", f"Text.\n\n{SECTION}\n\n```\nopen\n"),
        ("Text.\n\n<!-- open\n", f"Text.\n\n{SECTION}\n\n<!-- open\n"),
        (f"{HEADING}\n\n- a\n  - b\n\n## Next\n", f"{HEADING}\n\n- a\n  - b\n{LINE}\n\n## Next\n"),
        ("* a\n", f"* a\n\n{HEADING}\n\n* Use f-strings. {ID}\n"),
    ],
)
def test_adding_changes_only_its_own_lines(before, after):
    assert plan_addition(agents(before), "agents", RULE).after == after
    assert plan_retirement(agents(after), "AGENTS.md", RULE).after == before


def test_a_rule_with_everything():
    rule = Rule("0000000a", "Ask @team\nfirst", "It is shared", ("src/",), Example("a\n\n```", "b", "py"))
    assert plan_addition(agents("Text.\r\n"), "agents", rule).added_text == (
        f"{HEADING}\n\n- Ask `@team` first. It is shared. Applies to `src/**`. {ID}\n\n"
        "  Instead of:\n\n  ````py\n  a\n\n  ```\n  ````\n\n  Write:\n\n  ```py\n  b\n  ```"
    )


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "---"])
def test_an_empty_rule_is_refused(text):
    with pytest.raises(RuleFileError, match="empty"):
        plan_addition({}, "agents", Rule("0000000a", text))


@pytest.mark.parametrize(
    ("text", "line", "found", "is_reworded"),
    [
        (f"# Style\n\n1. Use\n   f-strings.\n   {ID}\n", 3, "Use f-strings.", False),
        ("- Use f-strings. <!-- precedent:rule\n  0000000a -->\n", 1, "Use f-strings.", False),
        (f"- a\n- Always use f-strings. {ID}\n", 2, "Always use f-strings.", True),
        (f"{ID}\nPrefer f-strings.\n", 1, "Prefer f-strings.", True),
        ("* **use `f-strings`**\n", 1, "**use `f-strings`**", False),
        ("Be kind.\nUse f-strings. Be brief.\n", 2, "Use f-strings.", False),
    ],
)
def test_a_rule_is_found_by_its_id_or_its_words(text, line, found, is_reworded):
    assert locate_rule(agents(text), RULE) == Location("AGENTS.md", line, found, is_reworded)
    assert plan_addition(agents(text), "agents", RULE).changes_nothing


@pytest.mark.parametrize(
    "text",
    [
        "- Never use f-strings.\n",
        "- Use f-strings in tests only.\n",
        "**Don't:**\n\n- Use f-strings.\n",
        f"```\n{LINE}\n```\n",
        f"<!--\n{LINE}\n",
        f"- {ID}\n",
    ],
)
def test_what_does_not_count_as_the_rule(text):
    assert locate_rule(agents(text), RULE) is None
    assert plan_retirement(agents(text), "AGENTS.md", RULE).changes_nothing


def test_accents_match_however_they_are_encoded():
    assert locate_rule(agents("- Spell cafe\u0301 right.\n"), Rule("0000000a", "Spell caf\u00e9 right.")).line == 1


@pytest.mark.parametrize("name", ["@team", "@a@b", "@docs/a.md", "@../a.md", "@~/a.md"])
def test_a_name_does_not_become_an_import(name):
    assert f"- See `{name}`. " in plan_addition({}, "claude", Rule("0000000a", f"See {name}.")).after


def test_a_moved_rule_is_followed():
    files = {**agents("Use f-strings.\n"), "web/AGENTS.md": RepoFile("web/AGENTS.md", f"- a\n{LINE}\n")}
    assert locate_rule(files, RULE).path == "web/AGENTS.md"
    assert plan_addition(files, "review", RULE).changes_nothing
    edit = plan_retirement(files, "AGENTS.md", RULE)
    assert (edit.path, edit.after) == ("web/AGENTS.md", "- a\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- a\n- Use f-strings\n- b\n", "- a\n- b\n"),
        ("One.\n\nUse\nf-strings.\n\nTwo.\n", "One.\n\nTwo.\n"),
        ("- Be kind. Use f-strings. Be brief.\n", "- Be kind. Be brief.\n"),
        ("One.  \nTwo.\r\nThree.\nUse f-strings.\nFour.\n", "One.  \nTwo.\r\nThree.\nFour.\n"),
        (f"- a\n{LINE}\nTyped below.\n", "- a\nTyped below.\n"),
        (f"- a\n{LINE}\n  - their note\n", "- a\n  - their note\n"),
        (f"Text.\n\n{SECTION}\n- theirs\n", f"Text.\n\n{HEADING}\n\n- theirs\n"),
        (f"# Ours <!-- precedent:file -->\n\n{LINE}\n\n# Theirs\n", "# Theirs\n"),
        (f"| Rule |\n|---|\n| Use f-strings. {ID} |\n| b |\n", "| Rule |\n|---|\n| b |\n"),
    ],
)
def test_retiring_keeps_what_people_wrote(before, after):
    assert plan_retirement(agents(before), "AGENTS.md", RULE).after == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- a\r\n- Format nicely.\r\n- b", f"- a\r\n{LINE}\r\n- b"),
        ("1. a\n   * Format\n     nicely\n2. b\n", f"1. a\n   * Use f-strings. {ID}\n2. b\n"),
        ("> Format nicely.\n", f"> Use f-strings. {ID}\n"),
        ("- Be kind. Format nicely.\n", f"{LINE}\n- Be kind.\n"),
        ("- Be kind.\n  Format nicely.\n", f"{LINE}\n- Be kind.\n"),
    ],
)
def test_sharpening_a_line(before, after):
    assert plan_rewording(agents(before), "AGENTS.md", "Format nicely.", RULE).after == after
    assert plan_rewording(agents(after), "AGENTS.md", "Format nicely.", RULE).changes_nothing


def test_rewording_our_own_rule_replaces_its_example_too():
    before = plan_addition(agents("Text.\n"), "agents", replace(RULE, text="Old.", example=Example("a", "b"))).after
    assert plan_rewording(agents(before), "AGENTS.md", "Old.", RULE).after == f"Text.\n\n{SECTION}\n"


@pytest.mark.parametrize(
    ("files", "cause"),
    [({}, "no longer exists"), (agents("Other.\n"), "no longer has"), (agents("|a|\n|-|\n|Old|\n"), "in a table")],
)
def test_a_line_that_cannot_be_sharpened(files, cause):
    with pytest.raises(RuleFileError, match=cause):
        plan_rewording(files, "AGENTS.md", "Old", RULE)
