from django.urls import include, path

from feedback.views import markers

urlpatterns = [
    path("", include("feedback.library.urls")),
    path("", include("feedback.outcomes.urls")),
    path("feedback/", markers.feedback, name="feedback"),
    path("markers/<int:pk>/category/", markers.set_category, name="marker_category"),
    path("comments/<int:pk>/start-pattern/", markers.start_pattern, name="start_pattern"),
]
