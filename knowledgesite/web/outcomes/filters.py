"""The filters that the Outcomes page and its exports read from the URL."""

from typing import Any

from django import forms
from django.db.models import F, Q, QuerySet
from django.db.models.lookups import GreaterThan
from django.utils import timezone

from feedback.categories import CATEGORIES, NONE
from feedback.days import on_days
from feedback.models.outcomes import CATEGORY_BITS, Outcome, OutcomeKind, RevertStatus
from feedback.outcomes.agents import AGENTS
from feedback.outcomes.figures import MERGED, MERGES, SHOWN_LABELS
from knowledgesite.web.common.forms import DayFilter
from knowledgesite.web.common.periods import last_days, within

UNKNOWN = "unknown"
UNKNOWN_AREA = "//"  # No folder can be called this.
ENDED = "ended"
PERIODS = (30, 90, 365)


class OutcomeFilters(forms.Form):
    days = forms.IntegerField(label="Period", required=False, min_value=1, max_value=36_500, widget=forms.Select)
    agent = forms.ChoiceField(
        label="Coding agent",
        required=False,
        choices=[("", "Any agent"), *((agent.name, agent.name) for agent in AGENTS), (UNKNOWN, "Unknown agent")],
    )
    category = forms.ChoiceField(
        label="Feedback category",
        required=False,
        choices=[("", "Any category"), *((name, name.capitalize()) for name in CATEGORIES), (NONE, "No feedback")],
    )
    area = forms.CharField(required=False, max_length=200, strip=False)
    since = DayFilter("From")
    until = DayFilter("To")
    outcome = forms.ChoiceField(required=False, choices=[*SHOWN_LABELS.items(), (ENDED, "Ended")])
    revert = forms.ChoiceField(required=False, choices=[(status.value, status.value) for status in RevertStatus])

    def __init__(self, query: Any) -> None:
        super().__init__(query)
        self.is_valid()
        self.wanted = {name: value for name, value in self.cleaned_data.items() if value}
        periods = sorted({*PERIODS, self.wanted.get("days", PERIODS[0])})
        self.fields["days"].widget.choices = [("", "All history"), *((days, f"Last {days:,} days") for days in periods)]

    def period(self, column: str) -> Q:
        wanted = self.wanted
        days = last_days(wanted["days"], timezone.localdate()) if "days" in wanted else None
        return on_days(column, wanted.get("since"), wanted.get("until")) & within(column, days)

    def narrow(self, outcomes: QuerySet[Outcome], dated_by: str = "dated_at") -> QuerySet[Outcome]:
        """Applies every filter but how the PRs ended, which is what the figures are about."""
        wanted = self.wanted
        outcomes = outcomes.filter(self.period(dated_by))
        for name, unknown in (("agent", UNKNOWN), ("area", UNKNOWN_AREA)):
            if name in wanted:
                outcomes = outcomes.filter(**{name: "" if wanted[name] == unknown else wanted[name]})
        if wanted.get("category") == NONE:
            return outcomes.filter(category_bits=0)
        if "category" in wanted:
            return outcomes.filter(GreaterThan(F("category_bits").bitand(CATEGORY_BITS[wanted["category"]]), 0))
        return outcomes

    def select(self, outcomes: QuerySet[Outcome]) -> QuerySet[Outcome]:
        """Applies every filter."""
        outcomes = self.narrow(outcomes)
        if self.wanted.get("outcome") == ENDED:
            outcomes = outcomes.exclude(outcome=OutcomeKind.OPEN)
        elif self.wanted.get("outcome") == MERGED:
            outcomes = outcomes.filter(outcome__in=MERGES)
        elif "outcome" in self.wanted:
            outcomes = outcomes.filter(outcome=self.wanted["outcome"])
        if "revert" in self.wanted:
            outcomes = outcomes.filter(revert_status=self.wanted["revert"])
        return outcomes
