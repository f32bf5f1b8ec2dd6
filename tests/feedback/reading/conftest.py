import pytest

from tests.builders import asked, imported
from tests.model_standin import ModelStandin

# One convention, in words that have little in common.
AMOUNTS = [
    "Please don't use a float for the total, it will drift.",
    "This should be `Money`; a float loses precision.",
    "Could you keep the refund in whole cents instead?",
    "Bitte keine Gleitkommazahlen für Beträge verwenden.",
    "Rounding will bite us here, so store cents. Please also mention it in the release notes.",
]


@pytest.fixture
def model(settings):
    with ModelStandin() as standin:
        settings.MODEL_URL, settings.MODEL_NAME = standin.url, "small"
        yield standin


@pytest.fixture
def repository(db):
    return imported(asked(AMOUNTS))
