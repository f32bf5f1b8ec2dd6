from datetime import timedelta
from importlib import import_module

from django.apps import AppConfig

SHORTER_WAITS = {
    "feedback.scheduling": {"LEASE": timedelta(seconds=6), "RENEW_SECONDS": 1},
    "feedback.collect.sync.service": {
        "FIRST_BACK_OFF": timedelta(seconds=0.2),
        "LONGEST_BACK_OFF": timedelta(seconds=1),
    },
    "promotions.outbox.delivery": {"FIRST_BACK_OFF": timedelta(seconds=0.2), "LONGEST_BACK_OFF": timedelta(seconds=2)},
}


class Hurried(AppConfig):
    """Shortens the waits that are no one's to set, and so are not settings."""

    name = "tests.drills"

    def ready(self):
        for module_name, waits in SHORTER_WAITS.items():
            constants = vars(import_module(module_name))
            assert waits.keys() <= constants.keys(), f"{module_name} no longer has {waits.keys() - constants.keys()}"
            constants.update(waits)
