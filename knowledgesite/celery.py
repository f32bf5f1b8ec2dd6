import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "knowledgesite.settings")
# Django's checks would load every page into each worker. `serve` runs them.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("precedent")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["knowledgesite"])
app.set_default()
