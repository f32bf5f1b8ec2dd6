import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback.categories import CATEGORIES, NONE
from feedback.classify import classify, classify_many

POINTING_WORDS = {
    "naming": "name rename prefix convention camelCase",
    "architecture": "architect structure module package refactor decouple",
    "testing": "test coverage assert fixture TDD mock",
    "documentation": "docs document README JSDoc comment explain",
    "performance": "perform optimize slow memory N+1 cache",
    "security": "secure secret token auth vulnerable inject",
}
REQUESTS = [
    ("The naming convention should follow camelCase", "naming"),
    ("`tmp2` says nothing, can it have a clearer name?", "naming"),
    ("Missing test coverage", "testing"),
    ("nothing tests the retry branch yet", "testing"),
    ("SQL injection via the name parameter", "security"),
    ("The session token is written to the log in plain text", "security"),
    ("This has a race condition and swallows the exception", "correctness"),
    ("won't this crash when `rows` is None?", "correctness"),
    ("Use dependency injection here", "architecture"),
    ("shouldn't this live in the storage module?", "architecture"),
    ("the new flag is not in the docs", "documentation"),
    ("this allocates a new buffer on every iteration", "performance"),
    ("nit: stray whitespace", "style"),
    ("could you squash these into one commit", "process"),
]


@pytest.mark.parametrize(
    ("word", "category"), [(word, category) for category, words in POINTING_WORDS.items() for word in words.split()]
)
def test_a_word_points_to_its_category(word, category):
    assert classify(word).category == category


@pytest.mark.parametrize(("text", "category"), REQUESTS)
def test_a_request_gets_its_category(text, category):
    assert classify(text).category == category


@pytest.mark.parametrize(
    "text",
    [
        "The author should fix this loop",
        "Use dependency injection here",
        "The lexer drops the last token",
        "Sort the posts by author",
        "The authors column can be null",
        "Could the database handle be injected through the constructor?",
        "The parser should skip whitespace tokens",
        "This prompt has too many tokens for the model",
    ],
)
def test_another_sense_of_a_security_word_is_a_request_but_not_security(text):
    assert classify(text).category not in ("security", NONE)


@pytest.mark.parametrize(
    "text",
    [
        "Great tests, good coverage!",
        "Addressed your comment, thanks",
        "",
        " \r\n\t",
        "Lovely docs, thank you",
        "really elegant refactor 🎉",
        "What a nice speedup!",
        "I really like this refactoring, it makes the module easier to follow",
        "Good thinking on the secret handling",
        "Renamed in 4be19d0, thanks",
        "ok, that's fair",
        "All sorted, cheers",
        "utACK 19fe3ac",
        "I'll have another look on Friday",
        "> Please add a test for the empty case\n\nDone",
        "> Please rename this",
        "<!-- please add tests -->",
    ],
)
def test_text_that_asks_for_nothing_is_none(text):
    assert classify(text).category == NONE


@pytest.mark.parametrize(
    "text",
    [
        "Great tests, but please cover the empty list too",
        "Thanks! Could you document the flag?",
        "LGTM once the import is removed",
        "It would be nice to have a constant for this",
        "Nice to have: a progress bar",
        "It's good practice to close the file",
        "That's not good",
        "do we need this?",
        "why not a set",
        "This is never called.",
        "We use four spaces.",
        "tr()",
        "```suggestion\n    return total\n```",
        "```suggestion\n```",
        "Nice, thanks!\n```suggestion\n    return total\n```",
        "Diese Funktion sollte keine globalen Variablen verwenden",
        "Proszę nie używać tutaj zmiennych globalnych",
        "这个函数需要处理超时的情况",
    ],
)
def test_a_request_in_any_form_is_not_none(text):
    assert classify(text).category != NONE


def test_a_category_that_is_not_allowed_becomes_none():
    assert classify("Missing test coverage", ["naming", "security"]).category == NONE
    assert classify("Missing test coverage", ["naming", "testing"]).category == "testing"
    assert classify("Missing test coverage", []) == (NONE, 1.0)


def test_the_path_settles_what_the_text_leaves_open():
    text = "Add a case for the other option"
    assert classify(text, path="tests/test_options.py").category == "testing"
    assert classify(text, path="docs/options.md").category == "documentation"


def test_a_vague_request_is_less_confident_than_a_clear_one():
    assert classify("hmm, what about the other one").confidence < 0.5
    assert classify("Please add a unit test for this").confidence > 0.8


def test_an_answer_does_not_depend_on_its_batch():
    texts = ["", *(text for text, _ in REQUESTS)] * 10
    paths = [f"docs/page{number}.md" for number in range(len(texts))]
    alone = [classify(text, path=path) for text, path in zip(texts, paths, strict=True)]
    assert classify_many(texts, paths=paths) == alone
    assert classify_many(texts[::-1], paths=paths[::-1]) == alone[::-1]
    assert classify_many([]) == []


def test_paths_must_match_texts():
    with pytest.raises(ValueError, match="one path for each of 2 texts, got 1"):
        classify_many(["a", "b"], paths=["a.py"])


@pytest.mark.parametrize("filler", ["a", "`", "<!--", "@", "> ", "```\n", "1", "\x00", "\ud800", "😀"])
def test_the_longest_comment_is_classified_by_its_opening(filler):
    text = ("Please add a unit test with a fixture, and assert on the result.\n\n" + filler * 65_536)[:65_536]
    assert classify(text).category == "testing"


@settings(derandomize=True, deadline=None)
@given(st.text(), st.sets(st.sampled_from(CATEGORIES)), st.text())
def test_any_input_gets_an_allowed_category_and_a_probability(text, allowed, path):
    category, confidence = classify(text, allowed, path=path)
    assert category in allowed | {NONE}
    assert 0 <= confidence <= 1


def test_importing_loads_no_numerical_library_and_classifying_only_numpy():
    script = (
        "import sys; from feedback.classify import classify\n"
        "def report(): print(sorted({'numpy', 'scipy', 'sklearn', 'wordllama'} & sys.modules.keys()))\n"
        "report(); classify('Add a test'); report()"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.splitlines() == ["[]", "['numpy']"]
