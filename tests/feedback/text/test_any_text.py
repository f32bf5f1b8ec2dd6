"""What holds for every parser, whatever it is given."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from feedback.categories import CATEGORIES
from feedback.text.bots import read_finding
from feedback.text.chatter import drop_chatter
from feedback.text.cleaning import clean, excerpt
from feedback.text.credentials import mask_credentials
from feedback.text.markdown import code_span, split_code_spans
from feedback.text.quoting import inert_line, inert_title
from feedback.text.references import classify_refs, extract_refs
from feedback.text.severity import split_severity
from feedback.text.suggestions import commented_code
from feedback.text.summaries import read_summary
from feedback.text.tags import format_tag, parse_tags

TAG = format_tag("testing", 0.5, "human", "pr")
FRAGMENTS = [
    *"<>`[]()!#@*_~|\\&;:-=\"' \n\r\t\0\ud800\u200b\u2028x3",
    *(
        "```",
        "```suggestion\n",
        "<!--",
        "-->",
        "<details>",
        "</details>",
        "<img src=x>",
        "&#64;",
        "&#0;",
        "    ",
        "1. ",
    ),
    *("- [x] Approve", "## ", "fixes ", "#3", "needs ", "@maintainer", "https://example.com/", "![a](b)", "[a]: b"),
    *("password=", "Bearer ", "a1B2c3D4e5F6", "nit: ", "LGTM, ", "`1`: ", "<summary>a b (1)</summary>", TAG),
    *("\n**a.py:7**\n", "Comments (1)"),
]
LIVE = re.compile(r"\[[ xX]\]|<!--|-->|loreli:\w|@\w|#\d|[\r\n\0\u2028]")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])

texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=25).map("".join)
limits = st.integers(0, 300)
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@seeded
@given(texts)
def test_what_is_read_can_be_stored(text):
    findings = [read_finding(text), *read_summary(text)]
    said = drop_chatter(split_severity(clean(text))[1])
    for result in (said, commented_code(text, 3, 1), *(each.text + (each.suggestion or "") for each in findings)):
        assert b"\0" not in result.encode()


@seeded
@given(texts)
def test_code_spans_lose_nothing(text):
    assert "".join(piece for piece, _ in split_code_spans(text)) == text
    if text.strip():
        assert [piece for piece, is_code in split_code_spans(code_span(text)) if is_code] == [code_span(text)]


@seeded
@given(texts)
def test_nothing_quoted_is_a_tag_a_blocker_or_the_authors_words(text):
    quoted = "> " + re.sub(r"[\r\n]", "\n> ", text)
    assert parse_tags(quoted) == []
    assert classify_refs([quoted]).blockers == []
    assert clean(quoted) == ""


@seeded
@given(st.sampled_from(CATEGORIES), st.floats(), texts, texts)
def test_a_written_tag_reads_back(category, confidence, provider, after):
    tag = parse_tags(f"{format_tag(category, confidence, provider, 'plan')}\n{after}")[0]
    assert (tag.category, tag.source) == (category, "plan")
    assert 0 <= tag.confidence <= 1


@seeded
@given(st.lists(texts | st.none(), max_size=3))
def test_every_reference_is_classified_once(comments):
    found = classify_refs(comments)
    assert sorted(found.blockers + found.references) == sorted(set(extract_refs(comments)))


@seeded
@given(texts, limits)
def test_an_excerpt_fits_and_is_stable(text, limit):
    cut = excerpt(text, limit)
    assert len(cut) <= limit
    assert excerpt(cut, limit) == cut


@seeded
@given(texts)
def test_masking_twice_changes_nothing(text):
    masked = mask_credentials(text)
    assert mask_credentials(masked) == masked


@seeded
@given(texts, limits)
def test_an_inert_line_renders_as_text_and_stays_inert(text, limit):
    once = inert_line(text, limit)
    for line in (once, inert_line(once, limit)):
        assert len(line) <= limit
        assert not LIVE.search(line)
        assert set(re.findall(r"<([^ >]+)", MARKDOWN.render(line))) <= {"p", "/p", "code", "/code"}


@seeded
@given(texts, limits)
def test_an_inert_title_fits_and_stays_inert(text, limit):
    once = inert_title(text, limit)
    for title in (once, inert_title(once, limit)):
        assert len(title) <= limit
        assert not LIVE.search(title)
