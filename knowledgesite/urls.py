from django.urls import include, path

urlpatterns = [
    path("", include("knowledgesite.overview.urls")),
    path("", include("knowledgesite.api.urls")),
    path("", include("knowledgesite.notify.urls")),
    path("", include("knowledgesite.dashboard.urls")),
    path("", include("promotions.urls")),
    path("", include("feedback.urls")),
    path("accounts/", include("knowledgesite.accounts.urls")),
]
