from django.urls import path

from knowledgesite.api import health, metrics, webhooks
from knowledgesite.api.v1.routes import mounted

urlpatterns = [
    path("api/v1/", mounted()),
    path("webhooks/github/", webhooks.receive, name="github_webhook"),
    path("healthz", health.healthz, name="healthz"),
    path("metrics", metrics.metrics, name="metrics"),
]
