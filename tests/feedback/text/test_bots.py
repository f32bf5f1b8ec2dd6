import pytest

from feedback.text.bots import read_finding
from feedback.text.findings import Finding
from feedback.text.summaries import read_summary

SAID = "Close the file on the error path."
BADGE = "https://example.com/badge.svg"
PROMPT = "<details>\n<summary>🤖 Prompt for AI Agents</summary>\n\n```\nRewrite it all.\n```\n\n</details>"


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        (f"_⚠️ Potential issue_ | _🟠 Major_\n\n{PROMPT}\n\n**{SAID}**\n\n{PROMPT}\n<!-- generated -->", "major"),
        (f"_:broom: Nitpick (assertive)_\n\n{SAID}\n\nAlso applies to: 4-9\n\n✅ Addressed in commit 0a1b2c3", "nit"),
        (f"_🛠️ Refactor suggestion_\n\n{SAID}\n\nApply this diff:\n```diff\n-a\n+b\n```\n -->", ""),
        (f"[nitpick] {SAID}", "nit"),
        (f"![security-critical]({BADGE}) ![critical]({BADGE})\n\n{SAID}", "critical"),
        (f"**<sub><sub>![P2 Badge]({BADGE})</sub></sub>  {SAID}**\n\nUseful? React with 👍 / 👎.", "minor"),
        (f"**High Severity**\n<!-- DESCRIPTION START -->\n{SAID}\n<!-- DESCRIPTION END -->\n<a>Open</a>", "major"),
        (f'<a href="#"><img alt="P1" src="{BADGE}"></a> {SAID}\n\n<sub>Tell us what you think.</sub>', "major"),
        (f"**logic:** {SAID}\n\n**Prompt for AI agents**\nRewrite it all.", ""),
        (f"🔴 **Important**: {SAID}", "major"),
        (f"🟡 {SAID}", "nit"),
        (f"**issue (bug_risk):** {SAID}", ""),
        (f'<img src="{BADGE}" alt="Action required">\n\n<pre>\n{SAID}\n</pre>\n{PROMPT}', "major"),
        (f"**Bug:** {SAID}\n<sub>Severity: HIGH</sub>\n\n{PROMPT}\n\nDid we get this right? 👍 / 👎", "major"),
        (f'<!-- review {{"id": 1}} -->\n\n🚩 **{SAID}**\n\n---\n*Was this helpful? React with 👍 or 👎.*', ""),
        (f"<!-- metadata -->\nP3: {SAID}\n\n<sup>Rate this comment.</sup>", "nit"),
    ],
)
def test_a_finding_is_unwrapped(body, severity):
    assert read_finding(body) == Finding(SAID, severity)


def test_a_title_becomes_a_sentence_and_a_folded_suggestion_is_kept():
    body = f"### Bug: File leak\n{SAID}\n<details>\n\n`````suggestion\nfile.close()\n`````\n</details>"
    assert read_finding(body) == Finding(f"File leak.\n{SAID}", suggestion="file.close()")


def fold(title, inside):
    return f"<details>\n<summary>{title} (1)</summary><blockquote>\n\n{inside}\n\n</blockquote></details>\n"


def test_nitpicks_are_read_from_their_folds_and_praise_is_not():
    nitpicks = fold("a.py", f"`3-4`: **{SAID}**\n\n{PROMPT}\n\n---\n\n`9`: **Sort the imports.**")
    body = "**Actionable comments posted: 0**\n" + fold("🧹 Nitpick comments", nitpicks)
    body += fold("🔇 Additional comments", fold("b.py", "`1-2`: **Clear naming.**"))
    assert read_summary(body) == [Finding(SAID, "nit", path="a.py"), Finding("Sort the imports.", "nit", path="a.py")]


@pytest.mark.parametrize(
    "body",
    [
        f"## Summary\n- Adds a cache.\n## Issues found\n- {SAID}\n## Strengths\n- Clear names.",
        f"Here is some feedback:\n\n- {SAID}\n\n{PROMPT}",
        f"## Review\nAdds a cache.\n## Concerns\n**1. {SAID}**\n## Verdict\nFine.",
    ],
)
def test_a_summary_gives_its_findings_alone(body):
    assert read_summary(body) == [Finding(SAID)]


@pytest.mark.parametrize(
    "body",
    [
        f"## Overview\n<details>\n<summary>Comments suppressed due to low confidence (2)</summary>\n\n"
        f"**a.py:7**\n* {SAID}\n```\nopen(name)\n```\n**lib/b.py:9**\n* Sort the imports.\n</details>\n\n---\nA tip.",
        f"### 🔴 Not ready\n\nPlease look below.\n\n<details>\n<summary>Details</summary>\n\n"
        "### Hidden comments (2)\n\n"
        f"**a.py:7**\r\n* {SAID}\n\n**Missed before (1)** in older code\n\n**lib/b.py:9**\n* Sort the imports.\n\n"
        "- **Files reviewed:** 2/2\n</details>",
        f"<h3>Summary</h3>\n\nAdds a cache.\n<details><summary><h3>Comments Outside Diff (2)</h3></summary>\n\n"
        f"1. `a.py`, line 3-9 ([link](https://example.com/a.py#L3)) \n\n   **{SAID}**\n\n   {PROMPT}\n\n"
        "2. `lib/b.py`\n\n   Sort the imports.\n\n</details>\n\n<sub>Last reviewed commit: 0a1b2c3</sub>",
        f"<details><summary>Suppressed comments (2)</summary>\n\n**a.py**: {SAID}\n**lib/b.py:9**: Sort the imports.",
        f"### Review\nhttps://github.com/a/b/blob/0a1b/a.py#L3-L4\n**{SAID}**\n\n---\n\n"
        "https://github.com/a/b/blob/0a1b/lib/b.py#L1\nSort the imports.",
    ],
)
def test_findings_are_read_from_under_their_place_in_the_code(body):
    found = [(finding.path, finding.text) for finding in read_summary(body)]
    assert found == [("a.py", SAID), ("lib/b.py", "Sort the imports.")]


def test_a_placed_finding_keeps_its_severity_and_its_suggestion():
    body = f'1. `a.py`, line 3\n\n   <img alt="P1" src="{BADGE}"> {SAID}\n\n   ```suggestion\n   f.close()\n   ```'
    assert read_summary(body) == [Finding(SAID, "major", "f.close()", path="a.py")]


def test_a_note_that_only_explains_is_no_finding():
    assert read_finding("📝 **Info: The cache is warmed on start**\n\nThis is as it should be.").text == ""


def test_a_plain_request_is_a_finding():
    assert read_summary("I've reviewed the change.\n\nPlease add a test.") == [Finding("Please add a test.")]


@pytest.mark.parametrize(
    "body",
    [
        "## Pull request overview\nAdds a cache, which should help.\n\n**Changes:**\n- Add a cache\n- Remove a test",
        "Copilot reviewed 2 out of 2 changed files and generated no comments.",
        "## Issues\n- None found.",
        "### 🟡 Changes recommended\n\nTwo gaps remain and should be closed.",
        "## Changes\n**a.py**\n* Adds a cache.\n\n`b.py`: Removes a test.",
        "**Acme Review** found 2 potential issues.\n\nView 3 additional findings in Acme Review.",
        "## Issues fixed\n- The cache leak",
        "You have reached your usage limit. Please try later.\n<!-- notice -->",
    ],
)
def test_an_overview_has_no_findings(body):
    assert read_summary(body) == []
