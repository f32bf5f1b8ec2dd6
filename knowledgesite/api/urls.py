from django.urls import path, re_path

from knowledgesite.api import health, metrics, webhooks
from knowledgesite.api.mcp import view as mcp
from knowledgesite.api.v1.routes import mounted

urlpatterns = [
    path("api/v1/", mounted()),
    re_path(r"^mcp/?$", mcp.endpoint, name="mcp"),
    path("webhooks/github/", webhooks.receive, name="github_webhook"),
    path("healthz", health.healthz, name="healthz"),
    path("metrics", metrics.metrics, name="metrics"),
]
