import pytest

from tests.builders import asked, imported
from tests.model_standin import AMOUNTS, ModelStandin


@pytest.fixture
def model(settings):
    with ModelStandin() as standin:
        settings.MODEL_URL, settings.MODEL_NAME = standin.url, "small"
        yield standin


@pytest.fixture
def repository(db):
    return imported(asked(AMOUNTS))
