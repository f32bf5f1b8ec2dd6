"""The marks of the chart and the figures of the tables. A page has hundreds, which templates draw ten times slower.

Links and labels are escaped here. All else is a number or the name of an outcome.
"""

from html import escape

from django.utils.safestring import SafeString

from feedback.outcomes.figures import Mix
from feedback.wording import count
from knowledgesite.web.outcomes.chart import Column

LABELS_Y = 261
LAST_CENTRED_LABEL = 94  # Percent. On a phone, a label centred further right runs out of the card.


def column_backdrop(column: Column) -> SafeString:
    """The line that leads to its point, and its label."""
    marks = []
    if column.previous and column.reward_y:
        x, y = column.previous
        ends = f'x1="{x:.2f}%" y1="{y:.1f}" x2="{column.centre:.2f}%" y2="{column.reward_y:.1f}"'
        marks.append(f'<line class="outcome-line" {ends}/>')
    if column.is_labelled:
        label = escape(column.period.label)
        is_at_edge = column.centre > LAST_CENTRED_LABEL
        x, anchor = (column.left + column.width, "end") if is_at_edge else (column.centre, "middle")
        marks.append(f'<text x="{x:.2f}%" y="{LABELS_Y}" text-anchor="{anchor}">{label}</text>')
    return SafeString("".join(marks))


def column_marks(column: Column, link: str) -> SafeString:
    """Its point and its stack of outcomes, each a link to the PRs behind it."""
    if not column.reward_y:
        return SafeString()
    mix, label, ended = column.period.mix, column.period.label, column.period.mix.ended
    few = " few" if mix.is_few else ""
    point = f'<circle class="outcome-point{few}" cx="{column.centre:.2f}%" cy="{column.reward_y:.1f}" r="3.5"/>'
    marks = [_mark(point, link, f"{label}: {mix.mean_reward:.2f} over {count(ended, 'PR')}")]
    for block in column.blocks:
        share = block.share
        box = f'x="{column.left:.2f}%" width="{column.width:.2f}%" y="{block.y:.1f}" height="{block.height:.1f}"'
        title = f"{label}: {share.count} of {ended} {share.label.lower()}"
        marks.append(_mark(f'<rect class="outcome-{share.outcome}" {box}/>', f"{link}&outcome={share.outcome}", title))
    return SafeString("".join(marks))


def mix_bar(mix: Mix) -> SafeString:
    bars = (
        f'<rect class="outcome-{share.outcome}" x="{share.start:.1f}" width="{share.length:.1f}" height="1"/>'
        for share in mix.shares
        if share.count
    )
    return SafeString("".join(bars))


def count_cells(mix: Mix, link: str) -> SafeString:
    """All of its PRs, then those with each outcome."""
    cells = [_cell(f"{mix.total:,}", f"{link}#pulls")]
    cells += [_cell(number, f"{link}&outcome={outcome}") for outcome, number in mix.cells]
    return SafeString("".join(cells))


def _mark(shape: str, link: str, title: str) -> str:
    return f'<a href="{escape(link)}" tabindex="-1">{shape}<title>{escape(title)}</title></a>'


def _cell(number: str, link: str) -> str:
    content = '<span class="muted">0</span>' if number == "0" else f'<a href="{escape(link)}">{number}</a>'
    return f'<td class="number">{content}</td>'
