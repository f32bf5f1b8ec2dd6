from django.urls import include, path

urlpatterns = [
    path("", include("knowledgesite.web.urls")),
    path("", include("knowledgesite.api.urls")),
]
