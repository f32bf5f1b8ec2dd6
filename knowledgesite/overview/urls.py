from django.urls import path

from knowledgesite.overview import views

urlpatterns = [
    path("", views.home, name="home"),
    path("overview/feedback/", views.feedback_over_time, name="feedback_over_time"),
    path("overview/waiting/", views.waiting_patterns, name="waiting_patterns"),
    path("overview/funnel/", views.funnel_patterns, name="funnel_patterns"),
]
