import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "knowledgesite.settings")

app = Celery("precedent")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["knowledgesite"])
app.set_default()
