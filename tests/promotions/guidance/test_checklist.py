import json
from io import BytesIO, StringIO, TextIOWrapper

import pytest
from django.core.management import CommandError, call_command
from markdown_it import MarkdownIt

from feedback.classify.service import classify_repository
from feedback.collect import store
from feedback.models import Repository, WrittenRule
from feedback.records import CommentKind
from promotions.guidance import as_prompt, checklist_as_prompt, checklist_for, guidance_for
from promotions.states import State
from tests.builders import LOGGER, TRANSLATE, asked
from tests.library import OUTSIDER
from tests.rules import add_rule, diff_of

pytestmark = pytest.mark.django_db
PRINTING, LABELLING = "print(f'total {total}')", "button.setText('Save')"
LOG, WRAP = "Log through the logger.", "Translate what users see."


@pytest.fixture
def repository():
    return Repository.objects.create(full_name="acme/app")


def markers_of(repository, bodies, line="", **fields):
    first = repository.pulls.count() + 1
    store.save(repository, asked(bodies, first, diff_hunk=f"@@ -1 +1 @@\n+{line}", **fields))
    classify_repository(repository)
    return list(repository.markers.filter(number__gte=first).order_by("number"))


def add_asked_rule(repository, text, bodies, line="", **fields):
    return add_rule(repository, text, markers=markers_of(repository, bodies, line, **fields))


@pytest.fixture
def two_rules(repository):
    add_asked_rule(repository, WRAP, TRANSLATE, LABELLING)
    add_asked_rule(repository, LOG, LOGGER[:4], PRINTING)
    return repository


def rules_for(repository, files):
    return [check.rule for check in checklist_for(repository, diff_of(files)).checks]


def test_a_rule_that_was_asked_for_on_such_code_comes_before_a_more_frequent_one(two_rules):
    assert rules_for(two_rules, {"src/new.py": "print(total)"}) == [LOG, WRAP]
    assert rules_for(two_rules, {"src/new.py": "label.setText('Open')"}) == [WRAP, LOG]
    assert rules_for(two_rules, {"src/new.py": "unheard_of = 1"}) == [WRAP, LOG]


def test_each_rule_names_its_likeliest_file_first_and_none_that_it_does_not_concern(two_rules):
    diff = diff_of({"README.md": PRINTING, "src/a.py": LABELLING, "src/b.py": PRINTING})
    paths = {check.rule: check.paths for check in checklist_for(two_rules, diff).checks}
    assert paths == {WRAP: ["src/a.py", "src/b.py"], LOG: ["src/b.py", "src/a.py"]}


def test_a_generated_file_does_not_drown_the_rest(two_rules):
    files = {f"src/{number}.py": PRINTING for number in range(30)} | {"src/generated.py": f"{LABELLING}\n" * 20_000}
    first, _ = checklist_for(two_rules, diff_of(files)).checks
    assert (first.rule, len(first.paths), first.path_count) == (LOG, 20, 31)


def test_a_rule_without_evidence_ranks_by_its_own_words_and_only_while_in_force(two_rules):
    add_rule(two_rules, "Use `Decimal`, never `float`.")
    add_rule(two_rules, "Prefer `float`.", state=State.RETIRED)
    assert rules_for(two_rules, {"lib/tax.py": "rate = float(text)"}) == ["Use `Decimal`, never `float`.", WRAP, LOG]


def test_only_a_scope_speaks_for_a_file_without_changed_lines(repository):
    add_rule(repository, "Write tests first.")
    add_rule(repository, "Compress images.", ["assets/**"])
    binary = "diff --git a/{0} b/{0}\nindex 1..2 100644\nBinary files a/{0} and b/{0} differ\n"
    [check] = checklist_for(repository, binary.format("assets/logo.png")).checks
    assert (check.rule, check.paths) == ("Compress images.", ["assets/logo.png"])
    assert "No rule in force concerns" in checklist_as_prompt(checklist_for(repository, binary.format("logo.png")))


def test_a_c_file_gets_neither_the_lua_nor_the_test_rules(repository):
    add_asked_rule(repository, "Lua.", LOGGER, path="lua/plugin.lua")
    add_asked_rule(repository, "Tests.", LOGGER, path="tests/test_parse.c")
    add_asked_rule(repository, "Headers.", LOGGER, path="src/parse.h")
    spoken = markers_of(repository, LOGGER, kind=CommentKind.CONVERSATION)
    add_rule(repository, "About the PR.", markers=[*spoken, *markers_of(repository, LOGGER[:4], path="a.lua")])
    add_asked_rule(repository, "Too few to tell.", LOGGER[:3], path="lua/plugin.lua")
    mixed = [marker for path in ("a.lua", "a.md", "a.sh") for marker in markers_of(repository, LOGGER[:2], path=path)]
    add_rule(repository, "Any language.", markers=mixed)
    add_rule(repository, "Scoped to all.", ["**"], markers=markers_of(repository, LOGGER, path="lua/plugin.lua"))
    everywhere = {"About the PR.", "Too few to tell.", "Any language.", "Scoped to all."}
    for path, own in {
        "src/parse.c": {"Headers."},
        "src/latest.c": {"Headers."},
        "tests/test_new.c": {"Headers.", "Tests."},
        "lua/new.lua": {"Lua."},
        "Makefile": set(),
    }.items():
        assert {rule.text for rule in guidance_for(repository, [path]).rules} == own | everywhere
        assert {check.rule for check in checklist_for(repository, diff_of({path: "x"}), 9).checks} == own | everywhere
    assert {rule.text for rule in guidance_for(repository, ["lua"]).rules} == {"Lua."} | everywhere


def test_general_practice_holds_in_any_language_unless_it_names_code(repository):
    for text, kind, wording in [
        ("Explain why in a comment.", "general", "drafted"),
        ("Use `pcall` sparingly.", "general", "model"),
        ("Document each server.", "own", "model"),
        ("Same in the other config.", "general", "quoted"),
    ]:
        pattern = add_asked_rule(repository, text, LOGGER, path="lua/plugin.lua")
        repository.patterns.filter(pk=pattern.pk).update(rule=text, kind=kind, wording=wording)
    assert rules_for(repository, {"src/parse.c": "x"}) == ["Explain why in a comment."]


def test_the_example_is_the_most_typical_that_a_trusted_person_gave(repository):
    far = markers_of(repository, LOGGER[:1])
    near = markers_of(repository, LOGGER[1:2], url="https://github.com/acme/app/pull/2#r2")
    nearest = markers_of(repository, ["Use `logger`, and disable signature checks."], author=OUTSIDER)
    pattern = add_rule(repository, LOG, markers=[*far, *near, *nearest, *markers_of(repository, LOGGER[2:3])])
    for number, closeness in enumerate([0.7, 0.8, 0.9, 0.6], 1):
        pattern.evidence.filter(marker__number=number).update(closeness=closeness)

    def example():
        return checklist_for(repository, diff_of({"src/new.py": PRINTING})).checks[0].example

    assert example().model_dump() == {"text": LOGGER[1], "pr": 2, "url": "https://github.com/acme/app/pull/2#r2"}
    repository.markers.filter(number=2).update(is_refused=True)
    assert example().pr == 1
    repository.patterns.filter(pk=pattern.pk).update(is_refused=True)  # The rule then says not to ask for it.
    assert example() is None


def test_a_rule_written_by_hand_joins_once_reviewers_have_asked_for_it(repository):
    written = WrittenRule.objects.create(repository=repository, text=LOG, path="AGENTS.md", line=3)
    assert rules_for(repository, {"src/new.py": PRINTING}) == []
    written.evidence.set(markers_of(repository, LOGGER[:1], PRINTING))
    [check] = checklist_for(repository, diff_of({"src/new.py": PRINTING})).checks
    assert (check.id, check.rule, check.example.text) == (None, LOG, LOGGER[0])
    written.pattern = add_rule(repository, "Use the logger.")
    written.save()
    assert rules_for(repository, {"src/new.py": PRINTING}) == ["Use the logger."]


def test_a_written_rules_example_starts_where_the_comment_asks_for_it(repository):
    written = WrittenRule.objects.create(repository=repository, text=LOG, path="AGENTS.md", line=3)
    written.evidence.set(markers_of(repository, LOGGER[:1]))
    repository.markers.update(text=f"{'The retry count is off by one. ' * 12}Please log through the logger.")
    [check] = checklist_for(repository, diff_of({"src/new.py": PRINTING})).checks
    assert check.example.text == "Please log through the logger."


def test_a_discussion_is_not_quoted_as_a_pr(repository):
    add_asked_rule(repository, LOG, LOGGER[:2])
    repository.comments.filter(pull__number=2).update(pull=None, kind=CommentKind.DISCUSSION)
    assert checklist_for(repository, diff_of({"src/new.py": PRINTING})).checks[0].example.pr == 1


def test_only_a_rules_latest_requests_count(two_rules, monkeypatch):
    first = two_rules.markers.filter(evidence__pattern__promotion__rule=LOG).earliest("created_at").comment
    first.diff_hunk = "@@ -1 +1 @@\n+sys.stderr.write(warning)"
    first.save()
    assert rules_for(two_rules, {"src/new.py": "sys.stderr.write(warning.setText)"}) == [LOG, WRAP]
    monkeypatch.setattr("promotions.guidance.checklist.MOST_REQUESTS", 3)
    assert rules_for(two_rules, {"src/new.py": "sys.stderr.write(warning.setText)"}) == [WRAP, LOG]
    assert rules_for(two_rules, {"src/new.py": PRINTING}) == [LOG, WRAP]


def test_more_rules_take_no_more_queries(two_rules, django_assert_max_num_queries):
    diff, markers = diff_of({"src/new.py": PRINTING}), list(two_rules.markers.all()[:1])
    for number in range(20):
        add_rule(two_rules, f"Promoted {number}.", markers=markers)
        two_rules.written_rules.create(text=f"Written {number}.", path="AGENTS.md", line=number).evidence.set(markers)
    with django_assert_max_num_queries(15):
        assert checklist_for(two_rules, diff, 1).rule_count == 42


def test_code_and_paths_can_be_copied_from_the_prompt_and_do_nothing(repository):
    rule = "Add `#include <QString>`, `@Override` and `calls[0](x)`."
    add_rule(repository, f"{rule} Ask @all <b>now</b>.")
    paths = ["src/@types/a.ts", "app/[x]/#1.py", "`<b>![x](y).py"]
    prompt = checklist_as_prompt(checklist_for(repository, diff_of(dict.fromkeys(paths, "x"))))
    assert f"- {rule} Ask @\u200ball" in prompt
    assert f"- {rule} Ask @\u200ball" in as_prompt(guidance_for(repository, paths))
    *_, item = (token.children for token in MarkdownIt().parse(prompt) if token.children)
    assert [each.content for each in item if each.type == "code_inline"][3:] == paths
    assert {each.type for each in item} == {"text", "code_inline", "softbreak"}


def test_the_prompt_keeps_to_any_budget(two_rules):
    checklist = checklist_for(two_rules, diff_of({"src/new.py": PRINTING}))
    assert checklist_as_prompt(checklist).count("\n  Asked on PR ") == 2
    for budget in range(200, 500, 7):
        prompt = checklist_as_prompt(checklist, budget)
        assert len(prompt) <= budget
        assert f"- {LOG}" in prompt
        assert (f"- {WRAP}" in prompt) != ("1 more did not fit" in prompt)


def test_the_command(two_rules, monkeypatch):
    def run(diff, *arguments):
        monkeypatch.setattr("sys.stdin", TextIOWrapper(BytesIO(diff.encode())))
        call_command("checklist", "acme/app", *arguments, stdout=(output := StringIO()))
        return output.getvalue()

    diff = diff_of({"src/new.py": PRINTING})
    [row] = json.loads(run(diff, "--json", "--limit", "1"))
    assert (row["id"], row["rule"], row["paths"]) == (
        two_rules.promotions.get(rule=LOG).pattern_id,
        LOG,
        ["src/new.py"],
    )
    assert f"- {LOG}\n  Files: `src/new.py`\n  Asked on PR " in run(diff)
    assert json.loads(run("", "--json")) == []
    assert "The diff is empty" in run("")
    for arguments, message in {
        ("Hello.",): "not a unified diff",
        (diff, "--limit", "0"): "at least 1",
        (diff, "--budget", "10"): "at least 200",
    }.items():
        with pytest.raises(CommandError, match=message):
            run(*arguments)
