import pytest

from benchmarks.pages import fill_database
from feedback.models import Membership, Repository, Role


@pytest.fixture
def viewer(db, django_user_model):
    """Sees two of three repositories, each with two years of history."""
    fill_database(1800, repositories=3)
    user = django_user_model.objects.create_user("viewer")
    for repository in Repository.objects.all()[:2]:
        Membership.objects.create(repository=repository, user=user, role=Role.VIEWER)
    return user
