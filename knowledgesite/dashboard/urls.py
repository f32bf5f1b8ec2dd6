from django.urls import path

from knowledgesite.dashboard import organisations, repositories, ways_in

urlpatterns = [
    path("repositories/", repositories.index, name="repositories"),
    path("repositories/add/", ways_in.choose, name="add_repository"),
    path("repositories/connect/", ways_in.connect_repository, name="connect"),
    path("repositories/upload/", ways_in.upload, name="upload"),
    path("repositories/organisation/", organisations.add_organisation, name="add_organisation"),
    path("repositories/organisation/<slug:owner>/", organisations.choose_repositories, name="choose_repositories"),
    path("repositories/sample/", ways_in.sample, name="sample"),
    path("repositories/<int:pk>/", repositories.show, name="repository"),
    path("repositories/<int:pk>/status/", repositories.status, name="repository_status"),
    path("repositories/<int:pk>/settings/", repositories.save_settings, name="repository_settings"),
    path("repositories/<int:pk>/sync/", repositories.sync_now, name="sync_now"),
    path("repositories/<int:pk>/remove/", repositories.remove, name="remove_repository"),
]
