from django.urls import path, re_path

from feedback.library.views import browsing, capturing, entries, scoring

urlpatterns = [
    path("library/", browsing.library, name="library"),
    re_path(r"^library/export\.(?P<suffix>md|json)$", browsing.export, name="library_export"),
    path("library/capture/", capturing.capture, name="library_capture"),
    path("library/capture/history/", capturing.capture_history, name="library_capture_history"),
    path("library/scoring/", scoring.scoring, name="library_scoring"),
    path("library/entries/<int:pk>/", entries.show, name="entry"),
    path("library/entries/<int:pk>/edit/", entries.edit, name="edit_entry"),
    path("library/entries/<int:pk>/decide/", entries.decide, name="decide_entry"),
    path("library/entries/<int:pk>/promote/", entries.promote, name="promote_entry"),
]
