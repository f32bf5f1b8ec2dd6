"""Form fields that several pages' filters share."""

from datetime import date

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator


class DayFilter(forms.DateField):
    """Its range leaves room to turn the day into a moment in any time zone."""

    default_validators = [MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(2999, 12, 31))]

    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False, widget=forms.DateInput({"type": "date"}))
