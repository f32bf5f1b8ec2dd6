from django.contrib.auth.views import LogoutView
from django.urls import path

from knowledgesite.accounts import github
from knowledgesite.accounts.views import audit_log, invitations, members, signing_in, users

app_name = "accounts"
urlpatterns = [
    path("sign-in/", signing_in.by_password, name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("link/<str:token>/", signing_in.by_link, name="link"),
    path("password/", signing_in.change_password, name="password"),
    path("github/", github.start, name="github"),
    path("github/callback/", github.callback, name="github_callback"),
    path("github/disconnect/", github.disconnect, name="github_disconnect"),
    path("invitation/", invitations.accept, name="invitation"),
    path("invitation/<str:token>/", invitations.open_link, name="open_invitation"),
    path("invitations/", invitations.index, name="invitations"),
    path("invitations/<int:pk>/revoke/", invitations.revoke, name="revoke_invitation"),
    path("members/<int:pk>/", members.index, name="members"),
    path("members/<int:pk>/<int:user_id>/", members.change, name="change_member"),
    path("users/", users.index, name="users"),
    path("users/<int:pk>/", users.change, name="change_user"),
    path("users/<int:pk>/link/", users.sign_in_link, name="user_link"),
    path("audit-log/", audit_log.index, name="audit_log"),
]
