import pytest

from feedback.text.tags import FeedbackTag, format_tag, is_written_by_precedent, parse_tags, read_tags

TAG = '<!-- loreli:feedback category="testing" confidence="0.67" provider="openai" source="pr" -->'
READ = FeedbackTag("testing", 0.67, "openai", "pr")


@pytest.mark.parametrize(
    "body",
    [
        TAG,
        '<!-- loreli:feedback source="pr" provider="openai" confidence="0.67" category="testing" -->',
        TAG.replace('"', "'"),
        TAG.replace(" ", "\n"),
        TAG.replace(" ", "\r\n    "),
        "<!--loreli:feedback category=Testing confidence = '0.67' provider=OpenAI source=pr-->",
        f"A stray ` before it.\n{TAG}\nA stray ` after it.",
        f"> quoted\n{TAG}",
        f"```\ncode\n```\n{TAG}",
    ],
)
def test_a_tag_is_read_however_it_is_laid_out(body):
    assert parse_tags(body) == [READ]


@pytest.mark.parametrize(
    "body",
    [
        f"> {TAG}",
        f"- > {TAG}",
        f"```html\n{TAG}\n```",
        f"~~~\n{TAG}",
        f"````\n```\n{TAG}\n```\n````",
        f"1. Like so:\n   ```\n   {TAG}\n   ```",
        f"Write `{TAG}` there.",
        f"Like so:\n\n    {TAG}",
        f"<blockquote>{TAG}</blockquote>",
        TAG.removesuffix("-->"),
        TAG.replace("feedback", "feedback-v2"),
        None,
    ],
)
def test_a_tag_that_is_only_shown_is_not_read(body):
    assert parse_tags(body) == []


def test_an_unknown_category_costs_only_its_own_tag():
    assert parse_tags(TAG.replace("testing", "vibes") + TAG) == [READ]


@pytest.mark.parametrize(("written", "read"), [("abc", 0.5), ("", 0.5), ("nan", 0.5), ("7", 1.0), ("-1", 0.0)])
def test_a_bad_confidence_is_repaired(written, read):
    assert parse_tags(TAG.replace("0.67", written))[0].confidence == read


def test_a_bad_provider_or_source_is_repaired():
    body = '<!-- loreli:feedback category="naming" provider="@everyone <b>" source="chat" -->'
    assert parse_tags(body) == [FeedbackTag("naming", 0.5, "unknown", "")]


def test_any_tag_can_be_read_by_name():
    body = f'<!-- loreli:promotion fingerprint="0123456789ab" status="pending" status="approved" -->\n{TAG}'
    assert read_tags(body, "promotion") == [{"fingerprint": "0123456789ab", "status": "pending"}]


def test_we_write_the_exact_shape_and_know_it_as_ours():
    assert format_tag("testing", 2 / 3, "openai", "pr") == TAG
    posted = format_tag("testing", 2 / 3, "openai", "pr", review_id=41)
    assert posted == f'{TAG}\n<!-- precedent:review id="41" -->'
    assert is_written_by_precedent(posted)
    assert not is_written_by_precedent(TAG)
    assert not is_written_by_precedent('> <!-- precedent:write id="1" -->')


def test_a_provider_cannot_break_out_of_the_tag():
    assert format_tag("testing", 0.67, 'x" --> @all', "pr") == TAG.replace("openai", "unknown")


@pytest.mark.parametrize(("category", "source", "cause"), [("none", "pr", "category"), ("naming", "chat", "source")])
def test_a_tag_that_could_not_be_read_back_is_refused(category, source, cause):
    with pytest.raises(ValueError, match=cause):
        format_tag(category, 1, "human", source)
