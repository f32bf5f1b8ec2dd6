import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback.drafting import Draft, DraftExample, draft_rule
from feedback.markers import MarkerRecord


def evidence(*items, paths=("shop/cart.py",)):
    """Each item is a text, or (text, code, suggestion), on a PR of its own."""
    markers = []
    for number, item in enumerate(items):
        text, code, suggestion = (item, "", None) if isinstance(item, str) else item
        path, when = paths[number % len(paths)], datetime(2025, 1, 1, tzinfo=UTC)
        markers.append(
            MarkerRecord(f"inline:{number}:0", number, text, when, path=path, code=code, suggestion=suggestion)
        )
    return markers


PRICES = evidence(
    "Same here, `Decimal`?",
    "Can you change `net_total` to `Decimal`?",
    "I think we should use `Decimal` instead of `float` for prices, because floats lose cents.",
    ("prices need `Decimal`, not `float`", "    price = float(text)", "    price = Decimal(text)"),
    "Please always store prices as `Decimal`.",
    ("Rename the loop variable, since nobody can tell what it holds.", "for x in rows:", "for row in rows:"),
)


def test_the_wording_that_speaks_for_all_is_chosen_with_its_example():
    draft = draft_rule(PRICES)
    assert draft.rule == "Use `Decimal` instead of `float` for prices."
    assert draft.example == DraftExample("price = float(text)", "price = Decimal(text)", "shop/cart.py")
    assert (draft.scope, draft.tooling) == ((), "")
    assert not any("loop" in wording or "net_total" in wording for wording in draft.alternatives)


def test_a_strays_reason_and_example_are_not_borrowed():
    draft = draft_rule([PRICES[0], PRICES[1], PRICES[4], PRICES[5]])
    assert (draft.reason, draft.example) == ("", None)


def test_names_from_one_pr_are_left_out():
    draft = draft_rule(evidence(*[f"Please add a tracing span to `{name}`" for name in ("checkout", "refund", "ship")]))
    assert draft.rule == "Add a tracing span."


def test_a_request_with_any_verb_is_drafted():
    texts = [f"Please debounce the search input handler{end}" for end in ("", ".", " here", ", thanks", " too")]
    assert draft_rule(evidence(*texts)).rule == "Debounce the search input handler."


def test_a_stray_that_asks_for_the_opposite_neither_wins_nor_is_offered():
    against = ["Don't use mocks in tests", "Avoid mocks in tests", "no mocks in tests", "Remove the mocks from tests"]
    draft = draft_rule(evidence("Always use mocks in tests.", *against))
    assert draft.rule == "Do not use mocks in tests."
    assert "Always use mocks in tests." not in draft.alternatives


@pytest.mark.parametrize(
    "texts",
    [
        pytest.param(["Use `lodash` for arrays"] * 3 + ["Don't use `lodash` for arrays"] * 3, id="a divided team"),
        pytest.param(["typo", "typo", "is it a name?", "odd name", "a long name", "that name again"], id="a minority"),
        pytest.param(
            ["Use an enum for the state", "is the enum public?", "the enum grew", "odd enum order", "which enum?"],
            id="a topic",
        ),
        pytest.param(
            ["Use `os.replace()`", "Use `os.cpu_count()`", "Use `os.scandir()`", "Use `os.fspath()`"],
            id="one module, other names",
        ),
        pytest.param(
            ["Shorten the retry delay", "a retry delay of 30 is plenty", "30 for the retry delay?", "retry delay: 30"],
            id="it lacks their number",
        ),
        pytest.param(["Why `eval`?", "why `eval` again?", "`eval`, really?"], id="only questions"),
        pytest.param(["Move this there", "Please move it up", "move this one too"], id="it needs the diff"),
        pytest.param(["Bitte keine Passwörter protokollieren"] * 3, id="another language"),
    ],
)
def test_what_the_evidence_does_not_bear_out_is_quoted_and_not_drafted(texts):
    draft = draft_rule(evidence(*texts))
    assert (draft.rule, draft.alternatives) == ("", ())
    assert draft.quotation in texts


def test_the_quotation_is_the_most_typical_sentence_with_its_shared_words():
    draft = draft_rule(
        evidence(
            "The banner looks odd. Is the ledger locked during the nightly export?",
            "ledger locked?",
            "ledger, export",
            "The footer is gone.",
        )
    )
    assert draft.quotation == "Is the ledger locked during the nightly export?"
    assert draft.shared_words == ("ledger", "locked", "export")


def test_a_credential_reaches_no_part_of_a_draft():
    secret = "ghp_" + "a1B2" * 9
    assert secret not in repr(draft_rule(evidence(*[(f"Why {secret}?", f"a = '{secret}'", f"b = '{secret}'")] * 3)))


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        ("{} = time.time()", "{} = time.monotonic()", "Use `time.monotonic()` instead of `time.time()`."),
        ("audit.dump({})", "", "Remove `audit.dump()`."),
        ("run({})", "run({}, check=True)", "Set `check=True`."),
        ("{}()  ", "{}()", "Remove trailing whitespace."),
    ],
)
def test_bare_suggestions_are_worded_by_the_edit_that_they_share(before, after, rule):
    draft = draft_rule(evidence(*[("", before.format(name), after.format(name)) for name in ("cart", "order", "tax")]))
    assert draft.rule == rule
    assert (draft.example.before, draft.example.after) == (before.format("tax"), after.format("tax"))


def test_a_bare_name_gains_what_it_replaces():
    markers = evidence(
        ("use `shutil.which`", "a = find_executable(x)", None),
        ("use `shutil.which`", "b = find_executable(y)", None),
        ("", "c = find_executable(z)", "c = shutil.which(z)"),
    )
    assert draft_rule(markers).rule == "Use `shutil.which()` instead of `find_executable()`."


@pytest.mark.parametrize(
    ("texts", "rule"),
    [
        (["early return?", "use an early return"], "Return early instead of nesting the main path in a condition."),
        (["avoid early returns", "please don't return early"], "Avoid early returns."),
        (["Use tabs instead of spaces", "use tabs, not spaces"], "Use tabs instead of spaces."),
        (["Use British spelling", "we use British spelling"], "Use British spelling."),
        (["line too long, wrap lines at 80 columns"] * 2, "Wrap lines at 80 columns."),
        (["needs a null check", "null check?"], "Check for a missing value before using one that may be absent."),
        (["Remove this null check", "null check is redundant"], "Leave out null checks on values that cannot be null."),
        (["Don't remove unused imports", "do not remove unused imports"], "Do not remove unused imports."),
    ],
)
def test_a_stock_wording_is_used_only_where_reviewers_agree_with_it(texts, rule):
    assert draft_rule(evidence(*texts)).rule == rule


def test_a_swap_is_not_drafted_when_few_prs_had_the_old_code():
    texts = ["Use `fetch_rows` instead of `old_query`."] * 2 + ["Please use `fetch_rows` for this."] * 4
    draft = draft_rule(evidence(*texts))
    assert "old_query" not in " ".join([draft.rule, *draft.alternatives])


@pytest.mark.parametrize(
    ("texts", "rule"),
    [
        (["Please escape this table name"] * 3, "Escape the table name."),
        (["Make this configurable per tenant"] * 3, ""),
        (["Close every cursor and tidy the footer", "close the cursor", "close cursors"], "Close every cursor."),
        (
            ['Call `audit("refund")` after saving', "call `audit` after saving", "`audit`?"],
            "Call `audit()` after saving.",
        ),
        (
            ["Close every cursor unless the caller owns it", "close the cursor unless the caller owns it"],
            "Close every cursor unless the caller owns it.",
        ),
    ],
)
def test_a_wording_keeps_what_other_prs_support_and_its_exceptions(texts, rule):
    assert draft_rule(evidence(*texts)).rule == rule


@pytest.mark.parametrize(
    ("why", "reason"),
    [
        (" so that support can find the order", "So that support can find the order."),
        (", because you are touching support code", ""),
        (", because `load_cart` is slow", ""),
        (", because the ticket says so", ""),
    ],
)
def test_a_reason_must_hold_beyond_its_own_pr(why, reason):
    texts = (f"Log the order id{why}", "Please log the order id. Support cannot find it otherwise.")
    assert draft_rule(evidence(*texts)).reason == reason


def test_an_example_for_a_layout_rule_changes_only_layout():
    renaming = ("wrong indentation", "   total = 1", "    amount = 1")
    indenting = ("fix the indentation", "if paid:\n      ship()", "if paid:\n    ship()")
    assert draft_rule(evidence(renaming, "wrong indentation")).example is None
    assert draft_rule(evidence(renaming, indenting)).example.after == indenting[2]


def test_a_stock_wording_has_no_alternative_that_opposes_it():
    draft = draft_rule(
        evidence("add braces", "please use braces", "missing braces", "needs braces", "Drop the outer braces")
    )
    assert draft.rule == "Put braces around the body of every conditional and loop."
    assert not any("Drop" in wording for wording in draft.alternatives)


def test_a_long_suggestion_is_no_example():
    assert draft_rule(evidence(*[("use `Decimal`", "float(a)\n" * 20, "Decimal(a)\n" * 20)] * 3)).example is None


@pytest.mark.parametrize(
    ("texts", "path", "rule", "tool"),
    [
        (["unused import", "this import is not used"], "a.py", "Remove unused imports.", "Ruff"),
        (["unused import", "this import is not used"], "a.ts", "Remove unused imports.", "ESLint"),
        (["trailing whitespace", "Trailing space here"], "a.go", "Remove trailing whitespace.", "gofmt"),
        (["trailing whitespace", "Trailing space here"], "a.odd", "Remove trailing whitespace.", "a formatter"),
        (["please sort the imports", "sort the imports"], "a.rs", "Sort the imports.", "rustfmt"),
        (
            ["no newline at end of file", "needs a final newline"],
            "a.c",
            "End every file with a newline.",
            "end-of-file",
        ),
    ],
)
def test_a_tool_is_named_where_one_would_serve_better(texts, path, rule, tool):
    draft = draft_rule(evidence(*texts, paths=[path]))
    assert draft.rule == rule
    assert tool in draft.tooling


@pytest.mark.parametrize(
    ("count", "paths", "scope"),
    [
        (6, ["docs/a.md", "docs/api/b.md", "docs/c.md"], ("docs/**",)),
        (4, ["docs/a.md", "docs/api/b.md", "docs/c.md"], ()),
        (6, ["docs/a.md", "docs/b.md", "shop/c.py"], ()),
        (6, ["docs/a.md"], ()),
        (6, ["docs/a.md", "docs/b.md", "docs/c.md", "", "", ""], ()),
        (6, ["shop/migrations/a.py", "shop/migrations/b.py", "shop/migrations/c.py"], ("shop/migrations/**",)),
        (6, ["a.sql", "shop/b.sql", "reports/c.sql"], ("**/*.sql",)),
        (12, ["shop/a.py", "shop/api/b.py", "shop/web/c.py"], ()),
        (6, ["shop/api/a.py", "shop/api/b.py", "shop/api/c.py"], ()),
        (12, ["shop/api/a.py", "shop/api/b.py", "shop/api/c.py"], ()),
        (6, ["frontend/a.ts", "frontend/b.ts", "frontend/cart/c.ts"], ("frontend/**",)),
        (12, ["CHANGELOG.md"], ("CHANGELOG.md",)),
        (12, ["pages/[id].tsx"], ()),
    ],
)
def test_a_scope_needs_evidence_that_is_no_accident(count, paths, scope):
    assert draft_rule(evidence(*["Use the present tense"] * count, paths=paths)).scope == scope


@pytest.mark.parametrize(
    ("paths", "file_types", "scope"),
    [
        (["a.py", "b.py"], {".py": 60, ".ts": 30, ".tsx": 10}, ("**/*.py",)),
        (["a.ts", "b.ts"], {".py": 60, ".ts": 30, ".tsx": 10}, ("**/*.ts", "**/*.tsx")),
        (["a.py", "b.ts"], {".py": 60, ".ts": 40}, ()),
        (["a.py", "b.py"], {".py": 95, ".sh": 5, ".md": 200}, ()),
    ],
)
def test_evidence_in_one_language_of_a_mixed_repository_gets_that_scope(paths, file_types, scope):
    assert draft_rule(evidence(*["Use the present tense"] * 6, paths=paths), file_types).scope == scope


def test_no_evidence_gives_an_empty_draft():
    assert draft_rule(evidence("", "?")) == draft_rule([]) == Draft()


@pytest.mark.parametrize(
    "piece", ["`", "(", "a_", "a/", "a.", "a-", "a: ", "this ", "use a, ", "we should ", "[", " ", "\n"]
)
def test_long_odd_comments_are_drafted(piece):
    draft = draft_rule(evidence(*[(piece * 20_000, piece * 100, piece * 101)] * 3))
    assert len(draft.rule) <= 160
    assert len(draft.quotation) <= 222


WORDS = "please use move this these that it here nit: @maintainer #12 https://example.test `a_b` be is missing the if"
PHRASES = ["I think", "we should", "don't", "instead of", "could you", "no need to", "because", "value", "make"]
PIECES = st.sampled_from([*WORDS.split(), *PHRASES, *"`,.?():\nİ", "<!--", "-->", "ǂ1", "{a}", "\\1", "->"])
COMMENTS = st.lists(PIECES, max_size=12).map(" ".join) | st.text(max_size=40)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.tuples(COMMENTS, COMMENTS, st.none() | COMMENTS), min_size=1, max_size=4))
def test_any_evidence_gives_clean_sentences_or_none(items):
    draft = draft_rule(evidence(*items))
    for wording in filter(None, (draft.rule, *draft.alternatives)):
        prose = "".join(wording.split("`")[::2])
        assert wording.endswith(".")
        assert wording.isprintable()
        assert len(wording) <= 160
        assert not re.search(r"(?i)\b(?:i think|here|this|please|nit:)(?!\w)|@maintainer|#12|://|<!--|\?|ǂ", prose)


def test_a_stock_wording_does_not_borrow_the_purpose_of_one_fix():
    draft = draft_rule(evidence("Fix the indentation so that the invoice table renders", "wrong indentation"))
    assert (draft.rule, draft.reason) == ("Match the indentation of the surrounding code.", "")


@pytest.mark.parametrize("name", ["t()", "gettext()"])
def test_the_teams_own_function_comes_before_a_stock_wording(name):
    texts = (
        f"Please wrap every user-facing string in `{name}`.",
        f"This user-facing string should be translatable, so wrap it in `{name}`.",
        f"Untranslated string: it needs `{name}`.",
        "This label should be translated.",
    )
    draft = draft_rule(evidence(*texts))
    assert draft.rule == f"Wrap every user-facing string in `{name}`."
    assert "Mark every user-visible string for translation." not in draft.alternatives
