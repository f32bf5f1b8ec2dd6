from collections import Counter
from datetime import date
from xml.etree import ElementTree

from feedback.outcomes.figures import Mix, Period
from knowledgesite.web.outcomes.chart import chart_of
from knowledgesite.web.outcomes.drawing import column_backdrop, column_marks, count_cells, mix_bar

MIX = Mix(Counter({"merged_clean": 1500, "reverted": 500, "open": 3}))
LINK = '?area="><b>&agent=x'
LABEL = "<i>Q1</i> & Q2"


def parsed(markup):
    return ElementTree.fromstring(f"<root>{markup}</root>")


def columns(*mixes):
    return chart_of([Period(LABEL, date(2026, 1, 1), date(2026, 3, 31), mix) for mix in mixes]).columns


def test_each_mark_links_to_its_prs_and_its_text_stays_text():
    marks = parsed(column_marks(columns(MIX)[0], LINK))
    assert [(mark.get("href"), mark[0].tag, mark.findtext("title")) for mark in marks] == [
        (LINK, "circle", f"{LABEL}: 0.50 over 2,000 PRs"),
        (f"{LINK}&outcome=merged_clean", "rect", f"{LABEL}: 1500 of 2000 merged clean"),
        (f"{LINK}&outcome=reverted", "rect", f"{LABEL}: 500 of 2000 reverted"),
    ]


def test_the_line_breaks_at_a_period_in_which_no_pr_ended():
    drawn = columns(MIX, MIX, Mix(), MIX)
    backdrops = [parsed(column_backdrop(column)) for column in drawn]
    assert [len(each.findall("line")) for each in backdrops] == [0, 1, 0, 0]
    assert {each.findtext("text") for each in backdrops} == {LABEL}
    assert column_marks(drawn[2], LINK) == ""


def test_a_label_at_the_right_edge_ends_with_its_bar():
    labels = parsed("".join(map(column_backdrop, columns(*[MIX] * 25)))).findall("text")
    assert [(label.get("x"), label.get("text-anchor")) for label in labels[-2:]] == [
        ("70.00%", "middle"),
        ("99.44%", "end"),
    ]


def test_a_row_links_each_count_but_a_zero():
    cells = parsed(count_cells(MIX, LINK))
    assert [(cell[0].text, cell[0].get("href")) for cell in cells] == [
        ("2,003", f"{LINK}#pulls"),
        ("1,500", f"{LINK}&outcome=merged_clean"),
        ("0", None),
        ("0", None),
        ("500", f"{LINK}&outcome=reverted"),
        ("3", f"{LINK}&outcome=open"),
    ]
    assert [(bar.get("x"), bar.get("width")) for bar in parsed(mix_bar(MIX))] == [("0.0", "75.0"), ("75.0", "25.0")]
