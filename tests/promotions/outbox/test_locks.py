from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from feedback.actors import COMMAND_LINE
from feedback.detect.corrections import keep
from promotions.decisions.service import approve
from promotions.models import Write
from promotions.outbox.delivery import send_due
from promotions.proposals.choice import Choice


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has no row locks")
@pytest.mark.django_db(transaction=True)
def test_a_write_is_recorded_while_someone_holds_its_pattern(pattern):
    def send():
        send_due()
        connection.close()

    approve(pattern, Choice("Name every timeout.", "agents"), COMMAND_LINE)
    with ThreadPoolExecutor() as pool, transaction.atomic():
        keep(pattern)
        pool.submit(send).result(timeout=60)
    assert Write.objects.get().status == Write.Status.SENT
