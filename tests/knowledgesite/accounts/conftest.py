import pytest
from django.test import Client

from feedback.models import Repository
from tests.knowledgesite.accounts.oauth_standin import CLIENT_ID, CLIENT_SECRET, OAuthStandIn


@pytest.fixture
def app(db):
    return Repository.objects.create(full_name="acme/app")


@pytest.fixture
def vault(db):
    return Repository.objects.create(full_name="acme/vault")


@pytest.fixture
def owner(django_user_model):
    """The installation's administrator."""
    return django_user_model.objects.create_superuser("owner", password="a long password")


@pytest.fixture
def client_of():
    def make(user):
        client = Client()
        client.force_login(user)
        return client

    return make


@pytest.fixture
def oauth(settings, owner):
    """Switches sign-in with GitHub on, against a stand-in whose user is an active member of acme."""
    with OAuthStandIn() as standin:
        settings.GITHUB_API_URL = f"{standin.url}/api/v3"
        settings.GITHUB_OAUTH_CLIENT_ID, settings.GITHUB_OAUTH_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
        settings.GITHUB_OAUTH_ORGANISATIONS = ["acme-labs", "acme"]
        yield standin
