import re
from dataclasses import replace

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from promotions.rulefiles.editing import plan_addition, plan_retirement
from promotions.rulefiles.locate import locate_rule
from promotions.rulefiles.records import Example, RepoFile, Rule
from promotions.rulefiles.targets import TARGETS

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

LINES = [
    *("", "", " ", "# Title", "Title", "===", "---", "key: value", "Some prose.", "- item", "* item", "  - nested"),
    *("1. first", "> quote", "```", "~~~~", "    code", "<!--", "-->", "<details>", "<pre>", "| a | b |", "|---|---|"),
    *("form\ffeed", "line\u2028separator", "naïve 日本語", "trailing  ", "[ref]: /url", "\ttab"),
]
FRAGMENTS = [
    *("use", " ", " ", "\n", "\r\n", "\n---\n", "`", "``", "```", "~~~", "\\", "<!--", "-->", "<b>", "# ", "- ", "1. "),
    *("> ", "[a]: ", "@name", "@a/", '"', ": ", "*", "|", "é", "\u202e", "\x00", "\u2028", "\t", ". ", "Write:"),
    *("<!-- precedent:rule ffffffff -->", "<!-- precedent:section -->"),
]
fragments = st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join)
rule_texts = st.builds("{}wrap{}".format, fragments, fragments)
scopes = st.lists(st.sampled_from(["src/**", "*.{ts,tsx}", "my docs/"]), max_size=2).map(tuple)
examples = st.none() | st.builds(Example, fragments, fragments, fragments)
headings = st.sampled_from(["", "", "Style", "Title", "C #"]) | fragments
target_keys = st.sampled_from([key for key in TARGETS if key != "custom"])


def rules(rule_id="0000000a"):
    return st.builds(Rule, st.just(rule_id), rule_texts, fragments, scopes, examples, headings)


@st.composite
def repositories(draw):
    if draw(st.integers(0, 9)) == 9:
        return {}
    lines = draw(st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["\n", "\n", "\r\n", "\r"])), max_size=8))
    text = draw(st.sampled_from(["", "\ufeff"])) + "".join(line + ending for line, ending in lines)
    return {"AGENTS.md": RepoFile("AGENTS.md", text + draw(st.sampled_from(["", *LINES])))}


def applied(files, edit):
    others = {path: file for path, file in files.items() if path != edit.path}
    return others if edit.after is None else {**others, edit.path: RepoFile(edit.path, edit.after)}


@seeded
@given(repositories(), st.just("agents") | target_keys, rules())
def test_adding_twice_equals_adding_once(files, key, rule):
    first = plan_addition(files, key, rule)
    once = applied(files, first)
    assert not first.changes_nothing
    assert applied(once, plan_addition(once, key, rule)) == once
    assert not locate_rule(once, rule).is_reworded


@seeded
@given(repositories(), st.just("agents") | target_keys, rules())
def test_add_then_retire_restores_every_byte(files, key, rule):
    addition = plan_addition(files, key, rule)
    added = applied(files, addition)
    assert applied(added, plan_retirement(added, addition.path, rule)) == files


@seeded
@given(repositories(), st.tuples(rules("0000000a"), rules("0000000b"), rules("0000000c")), st.permutations(range(3)))
def test_several_rules_retire_in_any_order(files, three, order):
    current = files
    for rule in three:
        current = applied(current, plan_addition(current, "agents", rule))
    for index in order:
        assert locate_rule(current, three[index])
        current = applied(current, plan_retirement(current, "AGENTS.md", three[index]))
    assert current == files


@seeded
@given(rules())
def test_a_rule_cannot_leave_its_bullet_forge_an_id_or_import_a_file(rule):
    text = plan_addition({}, "agents", replace(rule, heading="")).after
    tokens = MarkdownIt().parse(text)
    inline = [child for token in tokens[3:] for child in token.children or []]
    assert [token.type for token in tokens if token.level == 0 and token.map] == ["heading_open", "bullet_list_open"]
    assert sum(token.type == "list_item_open" for token in tokens) == 1
    assert [child.content for child in inline if child.type == "html_inline"] == ["<!-- precedent:rule 0000000a -->"]
    assert "precedent:rule ffffffff" not in text
    assert not any(re.search(r"(?<!\S)@\w", child.content) for child in inline if child.type == "text")


@seeded
@given(rule_texts)
def test_a_rule_cannot_forge_front_matter(text):
    after = plan_addition({}, "cursor", Rule("0000000a", text)).after
    fields = yaml.safe_load(after.split("---")[1])
    assert list(fields) == ["description", "globs", "alwaysApply"]
    assert fields["alwaysApply"] is True
