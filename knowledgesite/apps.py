from celery.signals import setup_logging
from django.apps import AppConfig
from django.core.checks import Tags, register

from knowledgesite import checks, logs


class KnowledgesiteConfig(AppConfig):
    name = "knowledgesite"

    def ready(self) -> None:
        register(checks.public_address, Tags.security, deploy=True)
        register(checks.credentials_travel_encrypted, Tags.security, deploy=True)
        setup_logging.connect(_keep_our_logging)
        logs.log_uncaught_errors()


def _keep_our_logging(**kwargs: object) -> None:
    """Celery adds handlers and a level of its own unless something listens to this signal."""
