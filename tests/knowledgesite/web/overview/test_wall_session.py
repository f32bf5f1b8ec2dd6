from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone


@pytest.mark.parametrize(
    ("address", "password", "is_renewed"),
    [("/?wall=1", "secret", True), ("/", "secret", False), ("/?wall=1", None, False)],
)
def test_only_a_wall_with_a_password_stays_signed_in(client, django_user_model, address, password, is_renewed):
    client.force_login(django_user_model.objects.create_user("wall", password=password))
    Session.objects.update(expire_date=timezone.now() + timedelta(hours=1))
    response = client.get(address)
    assert (Session.objects.get().expire_date > timezone.now() + timedelta(days=13)) == is_renewed
    assert ("precedent_session" in response.cookies) == is_renewed
    assert "precedent_session" not in client.get(address).cookies
