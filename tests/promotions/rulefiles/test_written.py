import pytest

from promotions.rulefiles.editing import plan_rewording
from promotions.rulefiles.records import RepoFile, Rule
from promotions.rulefiles.written import RelatedLine, WrittenRules

# A written line, the same request in other words, another request on its topic, and its opposite.
CASES = [
    (
        "Use f-strings instead of %-formatting.",
        "Prefer f-strings over % formatting.",
        "Keep strings under 80 characters.",
        "Use %-formatting instead of f-strings.",
    ),
    (
        "Wrap all user-visible strings in `tr()`.",
        "User-facing strings must be wrapped in tr().",
        "Wrap file paths in `quote()`.",
        "Don't wrap user-visible strings in tr().",
    ),
    (
        "Every bug fix needs a regression test.",
        "Add a regression test when fixing a bug.",
        "Name each test after the behaviour it checks.",
        "Don't add regression tests for bug fixes.",
    ),
    (
        "Never log passwords or access tokens.",
        "Do not write tokens or passwords to the logs.",
        "Hash passwords with argon2.",
        "Log passwords and access tokens.",
    ),
    (
        "Public functions have type annotations.",
        "Add type annotations to every public function.",
        "Add a docstring to every public function.",
        "Do not add type annotations to public functions.",
    ),
    (
        "Use `pathlib` rather than `os.path`.",
        "Prefer pathlib to os.path for file paths.",
        "Use `os.environ` rather than `os.getenv`.",
        "Use `os.path` rather than `pathlib`.",
    ),
    (
        "Update the changelog for user-facing changes.",
        "Add a changelog entry for each user-facing change.",
        "Update the screenshots in the manual.",
        "Don't update the changelog for user-facing changes.",
    ),
    (
        "Avoid wildcard imports.",
        "Don't use wildcard imports.",
        "Avoid circular imports.",
        "Use wildcard imports.",
    ),
    (
        "Squash your commits before merging.",
        "Commits should be squashed before the merge.",
        "Sign your commits.",
        "Never squash commits before merging.",
    ),
    (
        "Set a timeout on every HTTP request.",
        "Always pass a timeout to HTTP requests.",
        "Retry failed HTTP requests with backoff.",
        "Don't set a timeout on HTTP requests.",
    ),
    (
        "Replace magic numbers with named constants.",
        "Use a named constant instead of a magic number.",
        "Name constants in upper case.",
        "Use magic numbers instead of named constants.",
    ),
    (
        "Don't catch bare exceptions.",
        "Avoid catching a bare exception.",
        "Chain exceptions when re-raising.",
        "Catch bare exceptions.",
    ),
]


def agents(text):
    return {"AGENTS.md": RepoFile("AGENTS.md", text)}


@pytest.fixture(scope="module")
def written():
    return WrittenRules(agents("".join(f"- {case[0]}\n" for case in CASES)))


def answers(written, column):
    return [[(line.line, line.relation) for line in written.compare(case[column])] for case in CASES]


@pytest.mark.parametrize(("column", "relation"), [(1, "covers"), (3, "conflicts")])
def test_most_paraphrases_and_opposites_are_found_and_none_is_mistaken(written, column, relation):
    found = {number: answer for number, answer in enumerate(answers(written, column), 1) if answer}
    assert found == {number: [(number, relation)] for number in found}
    assert len(found) >= 0.8 * len(CASES)


def test_another_request_on_the_same_topic_is_not_matched(written):
    assert answers(written, 2) == [[]] * len(CASES)


def test_one_sentence_of_a_paragraph_is_shown_and_can_be_sharpened():
    files = agents("# Guide\n\nWe ship weekly.\nEvery bug fix needs a\nregression test. Ask for help early.\n")
    [line] = WrittenRules(files).compare("Add a regression test for each bug fix.")
    assert line == RelatedLine("AGENTS.md", 4, "Every bug fix needs a regression test.", "covers")
    after = plan_rewording(files, line.path, line.text, Rule("0000000a", "Test each fix.")).after
    assert (
        after == "# Guide\n\nTest each fix. <!-- precedent:rule 0000000a -->\n\nWe ship weekly.\nAsk for help early.\n"
    )


def test_a_list_of_donts_means_the_opposite():
    written = WrittenRules(agents("### Don't\n\n- Use wildcard imports\n"))
    assert [line.relation for line in written.compare("Avoid wildcard imports.")] == ["covers"]
    assert [line.relation for line in written.compare("Use wildcard imports.")] == ["conflicts"]


@pytest.mark.parametrize("text", ["", "```\nAvoid wildcard imports.\n```\n", "<!-- Avoid wildcard imports. -->\n"])
def test_code_and_comments_are_not_instructions(text):
    assert WrittenRules(agents(text)).compare("Avoid wildcard imports.") == []
