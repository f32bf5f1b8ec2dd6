from collections import Counter
from xml.etree import ElementTree

from django.template.loader import render_to_string

from feedback.outcomes.figures import Mix
from knowledgesite.web.outcomes.chart import REWARD_HEIGHT, REWARD_TOP, chart_of
from knowledgesite.web.outcomes.views import BreakdownRow

MIX = Mix(Counter({"merged_clean": 1500, "reverted": 500, "open": 3}))
LINK = '?area="><b>&agent=x'
LABEL = "<i>Q1</i> & Q2"


def drawn(*mixes):
    chart = chart_of(mixes)
    places = zip(chart.points, chart.stacks, mixes, strict=True)
    columns = [(*point, stack, BreakdownRow(LABEL, mix, LINK)) for point, stack, mix in places]
    return ElementTree.fromstring(render_to_string("outcomes/parts/chart.html", {"chart": chart, "columns": columns}))


def test_each_mark_links_to_its_prs_and_its_text_stays_text():
    assert [(mark.get("href"), mark[0].tag, mark.findtext("title")) for mark in drawn(MIX, Mix()).iter("a")] == [
        (LINK, "circle", f"{LABEL}: 0.50 over 2,000 PRs"),
        (f"{LINK}&outcome=merged_clean", "rect", f"{LABEL}: 1500 of 2000 merged clean"),
        (f"{LINK}&outcome=reverted", "rect", f"{LABEL}: 500 of 2000 reverted"),
    ]


def test_the_line_spans_the_rewards_and_breaks_where_nothing_ended():
    chart = chart_of([Mix(Counter(merged_clean=1)), Mix(), Mix(Counter(reverted=1))])
    assert [[y for _, y in run] for run in chart.runs] == [[REWARD_TOP], [REWARD_TOP + REWARD_HEIGHT]]
    assert chart_of([Mix(Counter(open=1))]) is None


def test_a_label_at_the_right_edge_ends_with_the_chart():
    labels = [text for text in drawn(*[MIX] * 20).iter("text") if text.text == LABEL]
    assert [(each.get("x"), each.get("text-anchor")) for each in labels[-2:]] == [("72.5%", "middle"), ("100%", "end")]


def test_a_row_links_each_count_but_a_zero():
    table = ElementTree.fromstring(
        render_to_string("outcomes/parts/table.html", {"rows": [BreakdownRow(LABEL, MIX, LINK)]})
    )
    assert [(cell[0].text, cell[0].get("href")) for cell in list(table.iter("td"))[2:]] == [
        ("2,003", f"{LINK}#pulls"),
        ("1,500", f"{LINK}&outcome=merged_clean"),
        ("0", None),
        ("0", None),
        ("500", f"{LINK}&outcome=reverted"),
        ("3", f"{LINK}&outcome=open"),
    ]
    assert [(bar.get("x"), bar.get("width")) for bar in table.iter("rect")] == [("0.0", "75.0"), ("75.0", "25.0")]
