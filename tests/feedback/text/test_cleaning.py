import pytest

from feedback.text.cleaning import clean, excerpt
from feedback.text.severity import split_severity
from feedback.text.suggestions import commented_code, read_patch, read_suggestion


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (None, ""),
        ("> Why a list?\r\nUse a set.", "Use a set."),
        ("Use a set.<!-- hidden -->", "Use a set."),
        ("<details><summary>Log</summary><details>a</details>b</details>\nUse a set.", "Use a set."),
        ('Use ![shot](https://example.com/a.png) a <img src="b.png"> set.', "Use a set."),
        ("## Title\n---\n**Use** _a_ <b>set</b>.", "Title\nUse a set."),
        ("See [the guide](https://example.com/a_(b)).", "See the guide."),
        ("~~Use a list.~~ Use a set.", "Use a set."),
        ("Use <code>a &amp;&amp; b</code>.", "Use `a && b`."),
        ("Prefer\n```py\nset(items)\n```", "Prefer\n`set(items)`"),
        ("It fails:\n```\n" + "traceback\n" * 40 + "```", "It fails:"),
        ("Shorter:\n```suggestion\nx = 1\n```", "Shorter:"),
        ("Use a set.\n\nOn Monday, the contributor wrote:\n> Is it ready?", "Use a set."),
        ("On Monday, the contributor wrote:\n> Is it ready?\n\nUse a set.\n-- \nThe maintainer", "Use a set."),
        ("Use a set.\n—\nReply to this email directly, or view it on GitHub.", "Use a set."),
        ("Use a set.\n\nSent from my phone", "Use a set."),
        ("Use\0 a \ud800set.", "Use a set."),
    ],
)
def test_only_the_authors_words_are_left(body, text):
    assert clean(body) == text


@pytest.mark.parametrize(
    "text",
    [
        "Keep `<b>`, `**x**`, `<!-- y -->` and `&amp;` in code.",
        "Return vector<int> when a < b and b > c.",
        "Pass *args, **kwargs to __init__ of my_own_class.",
        "Call handlers[name](event) on a * b * c.",
        "Read ~/a and ~/b, not ?x=1&copy=2.",
    ],
)
def test_code_is_not_mistaken_for_markup(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    ("text", "limit", "cut"),
    [
        ("Use a\nset.", 10, "Use a set."),
        ("Use a set, not a list.", 14, "Use a set…"),
        ("Please always call `a = b + c` first", 26, "Please always call…"),
        ("Use `one two three four five`", 20, "Use one two three…"),
        ("x" * 30, 5, "xxxx…"),
        ("anything", 0, ""),
    ],
)
def test_an_excerpt_ends_cleanly(text, limit, cut):
    assert excerpt(text, limit) == cut


@pytest.mark.parametrize(
    ("label", "severity"),
    [
        ("nit: ", "nit"),
        ("Tiny nit, ", "nit"),
        ("[nitpick] ", "nit"),
        ("(optional) ", "minor"),
        ("Minor - ", "minor"),
        ("blocking: ", "major"),
        ("Non-blocking: ", "minor"),
        ("issue (security, blocking): ", "major"),
        ("suggestion (non-blocking): ", "minor"),
        ("question: ", ""),
        ("P0: ", "critical"),
        ("praise: Tidy work.\n", ""),
    ],
)
def test_a_label_gives_the_severity_and_leaves_the_text(label, severity):
    assert split_severity(f"{label}Use a set.") == (severity, "Use a set.")


@pytest.mark.parametrize("text", ["Blocking calls belong in a worker.", "High::Level is unused.", "Nitrogen is wrong."])
def test_an_ordinary_word_is_not_a_label(text):
    assert split_severity(text) == ("", text)


@pytest.mark.parametrize(
    ("body", "suggestion"),
    [
        ("```suggestion\r\n    x = 1\r\n```", "    x = 1"),
        ("```suggestion\n```", ""),
        ("````suggestion\n```py\nx\n```\n````", "```py\nx\n```"),
        ("> ```suggestion\n> x\n> ```", None),
        ("```py\nx\n```", None),
    ],
)
def test_a_suggestion_block_is_read(body, suggestion):
    assert read_suggestion(body) == suggestion


def test_a_patch_gives_both_sides():
    assert read_patch("```diff\n--- a/x\n+++ b/x\n same\n-old\n+new\n```") == ("old", "new")


@pytest.mark.parametrize(
    ("hunk", "line", "start_line", "code"),
    [
        ("@@ -1,2 +1,3 @@\n a\n+b\n+c", 3, None, "c"),
        ("@@ -1,2 +1,3 @@\n z\n a\n-old\n+b\n\\ No newline at end of file", 3, 2, "a\nb"),
        ("@@ -1,2 +1,3 @@\n a\n+new\n-old", 2, 1, "a\nold"),
        ("+a\n+b", 90, 1, "a\nb"),
        ("+a\n+b", 1, 90, "b"),
        ("", None, None, ""),
    ],
)
def test_the_commented_lines_end_the_hunk(hunk, line, start_line, code):
    assert commented_code(hunk, line, start_line) == code
