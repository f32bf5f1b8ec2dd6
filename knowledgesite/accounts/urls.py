from django.contrib.auth.views import LogoutView
from django.urls import path

from knowledgesite.accounts import views

app_name = "accounts"
urlpatterns = [
    path("sign-in/", views.SignInView.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("link/<str:token>/", views.follow_link, name="link"),
    path("password/", views.change_password, name="password"),
]
