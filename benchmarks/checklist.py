"""Replays real histories to see how often the checklist names the request that a reviewer went on to make."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.figures import HISTORIES, Figure, corpus
from promotions.guidance import DEFAULT_LENGTH
from promotions.guidance.diffs import ChangedFile
from promotions.guidance.ranking import Candidate, Request, added_lines, rank
from promotions.guidance.reach import reach_of

UNRELATED_HUNKS = 10
Comment = dict[str, Any]


def replay() -> list[Figure]:
    figures = []
    for folder in HISTORIES:
        tally = _replayed(corpus(folder))
        requests, pairs = tally.pop("requests"), tally.pop("pairs")
        left_out = tally.pop("left out")
        figures.append(Figure(f"{folder}: requests", requests))
        figures += [Figure(f"  {name}", 100 * count / requests, "%") for name, count in tally.items()]
        figures.append(Figure("  Rules that guidance leaves out for a commented file", 100 * left_out / pairs, "%"))
    return figures


def _replayed(folder: Path) -> Counter[str]:
    opened = {pull["number"]: pull["created_at"] for pull in _rows(folder / "pulls.jsonl")}
    comments = {each["id"]: each for each in _rows(folder / "review_comments.jsonl") if not each.get("in_reply_to_id")}
    on_pull = defaultdict(list)
    for comment in comments.values():
        comment["pr"] = int(comment["pull_request_url"].rpartition("/")[2])
        on_pull[comment["pr"]].append(comment)
    key = json.loads((folder / "conventions.json").read_bytes())["conventions"]
    conventions = {each["rule"]: [comments[pk] for pk in each["comments"] if pk in comments] for each in key}
    general = {each["rule"] for each in key if not each["specific"]}
    tally: Counter[str] = Counter()
    random, everything = Random(0), list(comments.values())
    for number in sorted(on_pull.keys() & opened.keys()):
        earlier = {rule: [c for c in asked if c["created_at"] < opened[number]] for rule, asked in conventions.items()}
        made = {rule: {c["path"] for c in asked if c["pr"] == number} for rule, asked in conventions.items()}
        wanted = {rule for rule in conventions if earlier[rule] and made[rule]}
        if not wanted:
            continue
        rules = [_candidate(rule, asked, rule in general) for rule, asked in earlier.items() if asked]
        frequent = sorted(rules, key=lambda rule: -len({request.number for request in rule.requests}))
        padded = on_pull[number] + random.sample(everything, UNRELATED_HUNKS)
        tally["requests"] += len(wanted)
        for name, given in {
            "Among the checklist's five": _checklist(rules, on_pull[number]),
            "Among the five most frequent": frequent[:DEFAULT_LENGTH],
            f"Among the checklist's five, with {UNRELATED_HUNKS} hunks of other PRs": _checklist(rules, padded),
            "Not in the guidance for their file": [r for r in rules if not any(map(r.reach.covers, made[r.text]))],
        }.items():
            tally[name] += sum(rule.text in wanted for rule in given)
        paths = {comment["path"] for comment in on_pull[number]}
        tally["pairs"] += len(paths) * len(rules)
        tally["left out"] += sum(not rule.reach.covers(path) for rule in rules for path in paths)
    return tally


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _candidate(rule: str, asked: list[Comment], is_general: bool) -> Candidate:
    requests = [Request(each["pr"], each["path"], each["diff_hunk"]) for each in asked]
    places = [(each.number, each.path) for each in requests]
    return Candidate(rule, reach_of((), places, is_general=is_general), requests)


def _checklist(rules: list[Candidate], comments: list[Comment]) -> list[Candidate]:
    """An export has no whole diffs, so the hunks that drew comments stand in for the PR's."""
    hunks = defaultdict(list)
    for comment in comments:
        hunks[comment["path"]].append(added_lines(comment["diff_hunk"]))
    return [rules[each.index] for each in rank(rules, [ChangedFile(*file) for file in hunks.items()])[:DEFAULT_LENGTH]]
