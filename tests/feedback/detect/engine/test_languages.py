"""Comments group by what they ask, and not by the language that they ask it in."""

from pathlib import Path

import pytest
import yaml

from benchmarks.comments import generate
from feedback.detect.engine import detect, place
from feedback.markers import MarkerRecord
from tests.builders import asked, day, imported

COMMENTS = yaml.safe_load(Path(__file__).with_name("languages.yml").read_text(encoding="utf-8"))


def markers(sets):
    """One PR for each text, all by one reviewer. A key starts with the name of its set."""
    named = [(name, text) for name, texts in sets.items() for text in texts]
    return [
        MarkerRecord(f"{name}:{number}:0", number, text, day(number), author="lead", category="style", path="app.py")
        for number, (name, text) in enumerate(named)
    ]


def groups_in(sets):
    return [[member.key.split(":")[0] for member in group.members] for group in detect(markers(sets)).groups]


@pytest.mark.parametrize("language", COMMENTS)
@pytest.mark.parametrize("name", ["unrelated", "thanks"])
def test_a_language_alone_makes_no_group(language, name):
    assert groups_in({name: COMMENTS[language][name]}) == []


@pytest.mark.parametrize("language", COMMENTS)
def test_each_request_is_a_group_in_a_repository_of_one_language(language):
    groups = groups_in(COMMENTS[language])
    assert sorted(sorted(set(group)) for group in groups) == [["first"], ["second"]]
    assert min(map(len, groups)) >= 5


@pytest.mark.parametrize("language", ["chinese", "german"])
def test_each_request_is_a_group_among_english_comments(language):
    english = [comment["body"].partition("```")[0] for comment in generate(200)]
    groups = groups_in(COMMENTS[language] | {"english": english})
    for name in ("first", "second"):
        assert max(group.count(name) for group in groups) >= 5
    assert not any("thanks" in group or group.count("unrelated") > 1 for group in groups)
    assert not any({"first", "second"} <= set(group) for group in groups)


def test_a_new_comment_joins_the_group_of_its_request_only():
    known = COMMENTS["japanese"]
    index = detect(markers({"first": known["first"][:5]})).index
    new = markers({"again": known["first"][5:], "unrelated": known["unrelated"], "thanks": known["thanks"]})
    assert [member.key for _, member in place(index, new)] == ["again:0:0"]


@pytest.mark.django_db
def test_an_english_verb_at_the_start_makes_no_draft():
    assert imported(asked(["print ではなく logger を使ってください。"] * 5)).patterns.get().wording == "quoted"


@pytest.mark.django_db
@pytest.mark.parametrize("language", ["chinese", "korean", "spanish"])
def test_every_request_is_a_marker_and_a_pattern_is_headed_by_a_quotation(language):
    texts = COMMENTS[language]["second"] + COMMENTS[language]["unrelated"]
    repository = imported(asked(texts))
    assert sorted(repository.markers.values_list("text", flat=True)) == sorted(texts)
    pattern = repository.patterns.get()
    assert (pattern.wording, pattern.strength) == ("quoted", "open")
    assert any(str(pattern).replace(" ", "") in text.replace(" ", "") for text in texts[:6])
