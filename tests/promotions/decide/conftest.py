import pytest

from promotions.decide import service
from promotions.publish.delivery import send_due
from tests.builders import CHOICE, LEAD


@pytest.fixture
def discussion(remote, pattern):
    """The pattern's promotion discussion, on the stand-in."""
    service.discuss(pattern, CHOICE, LEAD)
    send_due()
    return remote.discussions[0]
