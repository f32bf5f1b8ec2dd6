from celery.signals import setup_logging
from django.apps import AppConfig, apps
from django.core.checks import Tags, register
from django.db.models.signals import post_migrate

from knowledgesite.runtime import checks, logs, table_statistics


class KnowledgesiteConfig(AppConfig):
    name = "knowledgesite"

    def ready(self) -> None:
        register(checks.public_address, Tags.security, deploy=True)
        register(checks.credentials_travel_encrypted, Tags.security, deploy=True)
        setup_logging.connect(_keep_our_logging)
        logs.log_uncaught_errors()
        # The signal comes once for each app with models, after all migrations have run.
        post_migrate.connect(table_statistics.refresh_after_migrations, sender=apps.get_app_config("feedback"))


def _keep_our_logging(**kwargs: object) -> None:
    """Celery adds handlers and a level of its own unless something listens to this signal."""
