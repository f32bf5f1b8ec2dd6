import pytest

from feedback.detect.drafting.commonplaces import COMMONPLACES, shared_commonplace

# A comment, and a piece of the wording that it should get.
REQUESTS = {
    "no newline at end of file": "End every file",
    "trailing spaces": "trailing whitespace",
    "this import is never used": "unused imports",
    "dead code?": "not used",
    "no wildcard imports please": "wildcard",
    "move the import to the top": "top of the file",
    "keep the list alphabetical": "alphabetical order",
    "nit: typo": "spelling",
    "small grammar fix": "Proofread",
    "end the line with a full stop": "full sentences",
    "please run prettier": "formatter",
    "odd indentation": "indentation",
    "this line is a bit too long": "length limit",
    "stray whitespace": "stray whitespace",
    "space after the colon": "spacing",
    "why not add braces?": "braces",
    "seems unrelated": "unrelated",
    "squash before merging": "Squash",
    "the DCO check fails": "Sign off",
    "this deserves a changelog entry": "changelog",
    "missing licence header": "licence header",
    "this file is auto-generated": "generated file",
    "Shouldn't we return early?": "Return early",
    "no else after a return": "`else`",
    "needs an explicit return": "every path",
    "looks like copy-paste": "repeated code",
    "we already have a helper": "existing helper",
    "this method is getting too long": "Split long",
    "stale comment": "Update comments",
    "the comment just repeats the name": "only repeat",
    "commented-out block": "commented-out",
    "missing Javadoc": "documentation comment",
    "worth a short comment": "explains why",
    "also update the README": "Update the documentation",
    "leftover debug line": "debugging output",
    "magic number": "named constants",
    "regression test?": "bug fix",
    "can we have a test for refunds?": "Add tests",
    "the sleep makes it flaky": "sleeping",
    "breaks our naming convention": "naming convention",
    "pick a clearer name": "Choose names",
    "nil check?": "missing value",
    "this swallows the error": "swallowing",
    "bare except": "specific exceptions",
    "unchecked error": "every call",
    "connection leak": "Release",
    "add type hints": "type annotations",
    "avoid `any`": "specific type",
    "make it const": "as `const`",
    "can be final": "as `final`",
    "does not need to be public": "private",
    "prefer an f-string": "f-strings",
    "use a template literal": "interpolation",
    "hard-coded password": "secrets",
    "open to SQL injection": "parameters",
    "N+1 query": "one query",
    "the label must be translated": "translation",
    "use the logger instead of print": "logger",
    "wrap the error": "context",
    "give a clearer error message": "error messages",
    "avoid `unwrap()`": "panicking",
    "a failure would be hard to diagnose": "failure shows",
    "use named arguments": "by name",
    "take it by const ref": "reference",
    "missing include": "header for",
    "attach a screenshot": "screenshots",
    "do we still need this?": "does not need",
}


def rule_for(*texts):
    commonplace, _ = shared_commonplace(texts)
    return commonplace.rule if commonplace else ""


@pytest.mark.parametrize(("comment", "piece"), REQUESTS.items())
def test_a_common_request_is_recognised(comment, piece):
    assert piece in rule_for(comment, comment)


def test_every_stock_wording_can_be_reached():
    assert {rule_for(comment) for comment in REQUESTS} == {each.rule for each in COMMONPLACES if each.rule}


@pytest.mark.parametrize(
    "comment",
    [
        "don't add braces",
        "we shouldn't return early",
        "the null check is redundant",
        "use concatenation instead of using f-strings",
        "please do not squash",
        "this can't be const",
        "it is not unused",
        "unused, but keep it for plugins",
        "the grammar allows a trailing keyword",
        "use brace initialization",
        "give it an explicit return type",
    ],
)
def test_the_opposite_request_or_a_lookalike_gets_no_stock_wording(comment):
    assert rule_for(comment, comment) == ""


def test_a_divided_team_gets_no_stock_wording():
    assert rule_for("return early", "early return?", "avoid early returns") == ""


def test_an_aside_in_few_comments_gets_no_stock_wording():
    assert rule_for("typo", "typo", *["close the cursor"] * 10) == ""
