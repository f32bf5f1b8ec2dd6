from dataclasses import replace

import pytest

from feedback.library import rubric
from feedback.library.findings import LibraryFinding
from feedback.library.profile import Profile, Touch, derive, names_in
from feedback.library.rooms import parse_tags, room_for, tags_for
from feedback.library.service import settled_size
from tests.builders import START

PROFILE = Profile(("src/core/db.py", "hot"), ("src/core",), ("senior",), {"src/core": ("expert",)})
PLAIN = LibraryFinding("inline:1:0", 1, START, "Totals are rounded once.", category="correctness", path="lib/a.py")


def points(name, **fields):
    parts = rubric.score(replace(PLAIN, **fields), PROFILE, 0, 0).parts
    return next(part.points for part in parts if part.name == name)


@pytest.mark.parametrize(
    ("similarity", "expected"), [(0, 25), (0.29, 25), (0.3, 20), (0.499, 20), (0.5, 10), (0.799, 10), (0.8, 0), (1, 0)]
)
def test_novelty(similarity, expected):
    assert rubric.novelty(similarity).points == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, 0),
        ({"path": "hot/deep/a.py"}, 15),
        ({"path": "hotel/a.py"}, 0),
        ({"path": "src/core/other.py"}, 10),
        ({"files_affected": 3}, 0),
        ({"files_affected": 4}, 5),
        ({"path": "src/core/db.py", "files_affected": 4}, 30),
        ({"path": "", "pull_paths": ("lib/a.py", "src/core/db.py")}, 25),
        ({"path": "", "text": "Nothing else may import `db.py`."}, 25),
        ({"text": "Nothing else may import `db.py`."}, 0),
        ({"path": ""}, 0),
    ],
)
def test_applicability(fields, expected):
    assert points("Applicability", **fields) == expected


@pytest.mark.parametrize(
    "word", ["architecture", "design", "pattern", "convention", "security", "performance", "scalability", "API"]
)
def test_each_lasting_word_counts(word):
    assert points("Durability", text=f"It is about {word}.") == 20


@pytest.mark.parametrize("word", ["typo", "formatting", "temporary", "workaround", "Quick fix", "hotfix", "revert"])
def test_each_passing_word_counts(word):
    assert points("Durability", text=f"It is a {word}.") == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No such words.", 10),
        ("A design workaround.", 10),
        ("A temporary design for the API.", 20),
        ("A temporary workaround by design.", 0),
        ("A rapid redesign in capitals.", 10),
        ("Typography of the API.", 20),
    ],
)
def test_durability_compares_whole_words(text, expected):
    assert points("Durability", text=text) == expected


@pytest.mark.parametrize(
    ("text", "links", "expected"),
    [
        ("Plain.", 2, 0),
        ("Plain.", 3, 5),
        ("See ADR-004.", 0, 5),
        ("See docs/adr/0004-money.md", 0, 5),
        ("The quadrant 4 chart.", 0, 0),
        ("Follow the adapter pattern.", 0, 5),
        ("The regex pattern is greedy.", 0, 0),
        ("Follow the adapter pattern of ADR 7.", 3, 15),
    ],
)
def test_connectivity(text, links, expected):
    assert rubric.connectivity(text, links).points == expected


@pytest.mark.parametrize(
    ("reviewers", "path", "expected"),
    [
        (("contributor",), "src/core/a.py", 0),
        (("contributor", "Senior"), "lib/a.py", 5),
        (("expert",), "src/core/a.py", 5),
        (("expert",), "lib/a.py", 0),
        (("senior", "expert"), "src/core/a.py", 10),
    ],
)
def test_authority(reviewers, path, expected):
    assert points("Authority", reviewers=reviewers, path=path) == expected


def test_the_parts_add_up_to_100():
    text = "Follow the adapter pattern of ADR-7."
    best = replace(PLAIN, text=text, path="src/core/db.py", files_affected=9, reviewers=("senior", "expert"))
    score = rubric.score(best, PROFILE, 0, 3)
    assert score.total == sum(part.most for part in score.parts) == 100


def test_sixty_is_captured():
    assert [rubric.status_for(total) for total in (40, 59, 60)] == ["offered", "offered", "captured"]


@pytest.mark.parametrize(
    ("fields", "pr_count", "room"),
    [
        ({"is_blocking": True, "category": "architecture"}, 2, "decisions"),
        ({"is_blocking": True, "category": "security"}, 1, "decisions"),
        ({"is_blocking": True, "text": "It changes the API."}, 1, "decisions"),
        ({"is_blocking": True, "text": "A flaw in the design."}, 1, "decisions"),
        ({"category": "architecture"}, 2, "patterns"),
        ({"category": "style"}, 2, "patterns"),
        ({"category": "style", "is_blocking": True, "is_reverted": True}, 1, "standards"),
        ({"text": "It is our convention."}, 1, "standards"),
        ({"is_blocking": True, "text": "A lesson from the outage."}, 1, "lessons"),
        ({"is_blocking": True, "is_reverted": True}, 1, "lessons"),
        ({"is_blocking": True}, 1, "patterns"),
        ({}, 1, "lessons"),
        ({"category": "architecture"}, 1, "standards"),
    ],
)
def test_rooms_by_first_match(fields, pr_count, room):
    assert room_for(replace(PLAIN, **fields), pr_count) == room


def test_tags():
    finding = replace(PLAIN, text="Two threads race.", is_reverted=True)
    assert tags_for(finding) == ["correctness", "reverted", "concurrency", "lib"]
    assert parse_tags(" Data Loss, ,c++, data loss,\n<b>") == ["data-loss", "c++", "b"]


def test_the_profile_counts_prs_not_comments():
    touches = [Touch(number, "src/core/db.py", "Senior") for number in range(20)]
    touches += [Touch(number, "docs/guide.md", "writer") for number in range(3)]
    touches += [Touch(1, "tools/x.py", "talker")] * 50
    assert names_in(derive(touches)) == {
        "hot_paths": ["src/core/db.py"],
        "core_domains": ["src/core"],
        "seniors": ["senior"],
        "experts": {"src/core": ["senior"], "docs": ["writer"]},
    }


def test_a_busy_folder_of_quiet_files_is_a_hot_path():
    assert derive(Touch(number, f"plugins/{number}.py") for number in range(9))["hot_paths"] == [("plugins", 9)]


def test_an_override_replaces_only_its_own_list():
    profile = Profile.of(derive(Touch(number, "a.py", "senior") for number in range(3)), {"seniors": []})
    assert (profile.seniors, profile.hot_paths, profile.core_domains) == ((), ("a.py",), ("/",))


def test_a_large_history_renews_its_profile_in_steps():
    assert [settled_size(total) for total in (0, 499, 500, 524, 525)] == [0, 499, 500, 500, 525]
    assert 100_000 / 1.05 < settled_size(100_000) <= 100_000
