from django.urls import path

from feedback.outcomes import views

urlpatterns = [
    path("outcomes/", views.outcomes, name="outcomes"),
    path("outcomes.csv", views.export, {"extension": "csv"}, name="outcomes_csv"),
    path("outcomes.jsonl", views.export, {"extension": "jsonl"}, name="outcomes_jsonl"),
]
