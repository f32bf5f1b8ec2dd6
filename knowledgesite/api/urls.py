from django.urls import path

from knowledgesite.api import health, metrics, views, webhooks
from knowledgesite.api.v1.routes import mounted

urlpatterns = [
    path("api/v1/", mounted()),
    path("tokens/", views.token_page, name="api_tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke_api_token"),
    path("webhooks/github/", webhooks.receive, name="github_webhook"),
    path("healthz", health.healthz, name="healthz"),
    path("metrics", metrics.metrics, name="metrics"),
]
