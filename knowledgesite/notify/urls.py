from django.urls import path

from knowledgesite.notify import views

urlpatterns = [
    path("repositories/<int:pk>/notifications/", views.page, name="channels"),
    path("channels/<int:pk>/status/", views.status, name="channel_status"),
    path("channels/<int:pk>/change/", views.change, name="change_channel"),
    path("channels/<int:pk>/test/", views.test, name="test_channel"),
    path("channels/<int:pk>/remove/", views.remove, name="remove_channel"),
]
