from html.parser import HTMLParser

import pytest

from knowledgesite.web.common.markdown import diff_html, markdown_html, with_code_spans

HARMLESS = {"a", "br", "code", "details", "p", "pre", "span", "strong"}


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@pytest.mark.parametrize("render", [markdown_html, diff_html, with_code_spans])
@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<scr<script>ipt>alert(1)</script>",
        "<img src=https://example.com/pixel.png onerror=alert(1)>",
        "![pixel](https://example.com/pixel.png)",
        '![x" onmouseover="alert(1)](https://example.com/pixel.png)',
        "<picture><source srcset=https://example.com/a.png></picture><video poster=https://example.com/a.png>",
        "<svg onload=alert(1)><image href=https://example.com/a.png></svg>",
        "<math><mtext><table><mglyph><style><img src=x onerror=alert(1)>",
        "<iframe src=https://example.com></iframe><object data=https://example.com></object>",
        "<style>@import 'https://example.com/a.css'</style><link rel=stylesheet href=https://example.com/a.css>",
        "<meta http-equiv=refresh content='0;url=https://example.com'><base href=https://example.com>",
        "<form action=/repositories/1/remove/ method=post><button>Go</button></form>",
        '<span hx-post="/repositories/1/remove/" data-hx-trigger="load" data-key="a" id="toasts">x</span>',
        "<details open ontoggle=alert(1) style='position:fixed'>x</details>",
        "[click](javascript:alert(1)) ![click](JaVaScRiPt:alert(1)) <javascript:alert(1)>",
        '<a href="java&#9;script:alert(1)">x</a> <a href=" javascript:alert(1)">x</a>',
        "[x](data:image/png;base64,AAAA) <a href='data:text/html,x'>x</a> [x](/accounts/) [x](//example.com)",
        "```diff\n+</span></pre><script>alert(1)</script>\n```",
        "```suggestion\n<img src=x>\n```",
        '```" onclick="alert(1)\ncode\n```',
        "`<script>alert(1)</script>`",
    ],
)
def test_nothing_in_a_comment_runs_or_loads(render, text):
    for tag, attributes in elements(render(text)):
        assert tag in HARMLESS
        assert set(attributes) <= {"href", "rel", "class"}
        assert attributes.get("href", "https://").startswith("https://")


def test_an_image_becomes_a_link_that_tells_its_host_nothing():
    assert markdown_html("![chart](https://example.com/a.png)") == (
        '<p><a href="https://example.com/a.png" rel="nofollow noopener noreferrer">[image: chart]</a></p>\n'
    )


def test_a_diff_is_highlighted():
    classes = [attributes["class"] for _, attributes in elements(markdown_html("```diff\n-old\n+new\n```"))]
    assert classes == ["diff", "line removed", "line added"]


def test_a_comment_cannot_borrow_the_pages_styles():
    assert "toasts" not in markdown_html('<span class="toasts">Approved</span>')
