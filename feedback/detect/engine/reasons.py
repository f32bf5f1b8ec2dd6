"""Says why a group ranks where it does."""

from feedback.detect.engine.cores import FULL_CORE
from feedback.detect.engine.ranking import Ranked
from feedback.detect.engine.survey import Survey

STRONG_LINK, FAIR_LINK = 0.2, 0.08


def reasons_for(survey: Survey, ranked: Ranked) -> tuple[str, ...]:
    """Free of counts, which change as evidence is added or removed, and which the page shows anyway."""
    rows = ranked.cluster.rows
    shares = {name: float(values[rows].mean()) for name, values in survey.reading.traits.items()}
    reviewers = {survey.remarks[row].author for row in rows}
    notes = [
        (ranked.pr_count < FULL_CORE, "It has come up only a few times, which ranks it lower."),
        (ranked.echoes, "It resembles a pattern that ranks higher."),
        (shares["wordless"] > 0.5, "Most of them are suggested edits with no words, which ranks it lower."),
        (shares["inline"] < 0.5, "Most of them are not on a line of code, which ranks it lower."),
        (shares["known"] > 0.6, "It reads like a request that reviewers commonly turn into a rule."),
        (shares["correctness"] > 0.5 >= shares["known"], "Most of them report bugs, which less often share one rule."),
    ]
    who = "Several reviewers ask for it." if len(reviewers) > 1 else "One reviewer keeps asking for it."
    return (_agreement(ranked.cluster.link), who, *[note for applies, note in notes if applies][:2])


def _agreement(link: float) -> str:
    if link >= STRONG_LINK:
        return "The comments agree closely with each other."
    if link >= FAIR_LINK:
        return "The comments agree fairly well with each other."
    return "The comments agree only loosely, so they may share a topic and not a request."
