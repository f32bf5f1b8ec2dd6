from django.urls import path

from promotions.guidance import views

urlpatterns = [path("library/guidance/", views.guidance, name="guidance")]
