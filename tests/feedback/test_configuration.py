import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback.categories import CATEGORIES
from feedback.collect.connect import connect
from feedback.collect.settings_file import ConfigurationError, read_settings_file
from feedback.configuration import Configuration, effective_configuration
from tests.builders import TRANSLATE, advance, ask_on_github

DASHBOARD = Configuration(True, 5, CATEGORIES)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (
            "feedback: {enabled: true, threshold: 3, categories: [naming]}",
            {"enabled": True, "threshold": 3, "categories": ["naming"]},
        ),
        (
            "\ufefffeedback:\r\n  enabled: No\r\n  threshold: '7' # Higher.\r\nmodels: {a: 1}",
            {"enabled": False, "threshold": 7},
        ),
        ("base: &b {threshold: 4}\nfeedback:\n  <<: *b", {"threshold": 4}),
        (
            "a: &a {threshold: 4}\nb: &b {threshold: 9, enabled: no}\nfeedback:\n  <<: [*a, *b]",
            {"enabled": False, "threshold": 4},
        ),
        ("a: &a {threshold: 4}\nb: &b {<<: *a}\nfeedback:\n  <<: *b", {"threshold": 4}),
        ("feedback: &itself {<<: *itself, threshold: 4}", {"threshold": 4}),
        ("labels: 1\nLabels: 2\nfeedback: {threshold: 4, thresholds: 1}", {"threshold": 4}),
        ("feedback:\n  threshold:\n  other: 1", {}),
        ("# Nothing yet.", {}),
    ],
)
def test_settings_are_read(text, values):
    assert read_settings_file(text) == values


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("feedback:\n  threshold: many", "line 2: `threshold` must be a whole number"),
        ("feedback:\n  threshold: 0", "line 2: `threshold` must be"),
        ("feedback:\n  enabled: maybe", "line 2: `enabled` must be true or false"),
        ("feedback:\n  categories:\n    - naming\n    - nameing", "line 4: `nameing` is not a category"),
        ("feedback:\n  categories: naming", "line 2: `categories` must be a list"),
        ("feedback:\n\tthreshold: 3", "line 2: found character"),
        ("feedback:\n  threshold: 3\n  threshold: 4", "line 3: `threshold` is set twice"),
        ("feedback:\n\tthreshold: 3", "Indent with spaces"),
        ("feedback:\n  enabled:\xa0true\n  threshold: 3", "Line 2 has a no-break space"),
        ("feedback: {}\n---\n", "line 2: expected a single document"),
        ("feedback:\nthreshold: 3", "line 2: `threshold` must be indented under `feedback`"),
        ("feedback:\n  treshold: 3", "line 2: `treshold` is not a setting. Did you mean `threshold: …`"),
        ("feedback: {enabled:false}", "line 1: `enabled:false` is not a setting. Did you mean `enabled: …`"),
        ("- feedback", "line 1: the file must hold"),
        ("a: " + "[" * 5000, "nested more than 50 deep"),
        ("a: 1\nb: \x01", "line 2: special characters"),
    ],
)
def test_a_bad_file_names_its_line_and_cause(text, problem):
    with pytest.raises(ConfigurationError, match=problem):
        read_settings_file(text)


@pytest.mark.parametrize(
    ("listed", "effective"),
    [(["naming"], ("naming", "correctness", "style", "process")), (["naming", "style"], ("naming", "style"))],
)
def test_a_list_written_for_loreli_leaves_the_extra_categories_on(listed, effective):
    assert effective_configuration(DASHBOARD, {"categories": listed}).categories == effective


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["feedback:", "threshold:", "categories:", *"\n []{}&*!-?|>'\"%,:a3²", "<<: "])).map(
        "".join
    )
)
def test_any_file_is_read_or_explained(text):
    try:
        assert read_settings_file(text).keys() <= {"enabled", "threshold", "categories"}
    except ConfigurationError as error:
        assert str(error).startswith("loreli.yml, line ")  # noqa: PT017 - Either result is right.


def test_the_file_wins_and_a_bad_one_keeps_the_last_good_settings(db, github):
    remote = github.add_repository("acme/app")
    remote.grant("maintainer", "write")
    ask_on_github(remote, TRANSLATE[:3])
    remote.commit_files({"loreli.yml": "feedback: {threshold: 3}".encode("utf-16")})
    repository = connect("acme/app", "standin")
    advance(repository)
    assert repository.patterns.get().strength == "open"
    remote.commit_files({"loreli.yml": "feedback:\n  threshold: [\n"})
    advance(repository)
    assert (repository.configuration.threshold, repository.file_settings_error[:18]) == (3, "loreli.yml, line 3")
    remote.commit_files({"loreli.yml": None})
    advance(repository)
    assert (repository.patterns.get().strength, repository.file_settings_error) == ("emerging", "")
