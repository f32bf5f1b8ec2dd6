from django.urls import path

from knowledgesite.dashboard import home

urlpatterns = [path("", home.home, name="home")]
