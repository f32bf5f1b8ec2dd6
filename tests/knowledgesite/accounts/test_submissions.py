import re

import pytest

from knowledgesite.accounts.models import Invitation, SignInLink
from knowledgesite.accounts.tokens.models import Token


@pytest.mark.parametrize(
    ("page", "action", "model"),
    [
        ("/accounts/invitations/", "/accounts/invitations/", Invitation),
        ("/tokens/", "/tokens/", Token),
        ("/connect/", "/connect/", Token),
        ("/accounts/users/", "/accounts/users/{}/link/", SignInLink),
    ],
)
def test_a_reload_makes_nothing_new_but_a_fresh_form_does(client_of, owner, app, page, action, model):
    client, action = client_of(owner), action.format(owner.pk)

    def filled_in():
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(page).text)[1]
        return {"csrfmiddlewaretoken": token, "name": "CI", "invitee": "a colleague", "role": 1, "repositories": app.pk}

    form = filled_in()
    client.post(action, form)
    (made,) = model.objects.values()
    assert "was created already" in client.post(action, form, follow=True).text
    assert list(model.objects.values()) == [made]

    model.objects.all().delete()
    client.post(action, form)
    assert not model.objects.exists()
    client.post(action, filled_in())
    assert model.objects.count() == 1
