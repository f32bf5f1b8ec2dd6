"""The address of every page."""

from django.contrib.auth.views import LogoutView
from django.urls import include, path, re_path

from knowledgesite.accounts import github
from knowledgesite.web import feedback, inbox, notifications, promotions, rules
from knowledgesite.web.accounts import api_tokens, audit_log, invitations, members, signing_in, users
from knowledgesite.web.agents import views as agents
from knowledgesite.web.files import views as files
from knowledgesite.web.library import browsing, capturing, entries, guidance, scoring
from knowledgesite.web.outcomes import views as outcomes
from knowledgesite.web.overview import views as overview
from knowledgesite.web.patterns import bulk, corrections, decisions, undoing
from knowledgesite.web.patterns import views as patterns
from knowledgesite.web.repositories import adding, organisations, reading
from knowledgesite.web.repositories import views as repositories
from knowledgesite.web.trends import views as trends

account_pages = [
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

urlpatterns = [
    # Overview
    path("", overview.home, name="home"),
    path("overview/feedback/", trends.feedback_over_time, name="feedback_over_time"),
    # Inbox, patterns, promotions and rules
    path("inbox/", inbox.inbox, name="inbox"),
    path("inbox/bulk/", bulk.bulk, name="bulk"),
    path("inbox/approve/", bulk.approve, name="bulk_approve"),
    path("undo/", undoing.undo, name="undo"),
    path("patterns/new/", corrections.new_pattern, name="new_pattern"),
    path("patterns/<int:pk>/", patterns.show, name="pattern"),
    path("patterns/<int:pk>/preview/", patterns.preview, name="preview"),
    path("patterns/<int:pk>/progress/", patterns.progress, name="pattern_progress"),
    path("patterns/<int:pk>/related/", corrections.related, name="related"),
    path("patterns/<int:pk>/correct/", corrections.correct, name="correct"),
    re_path(rf"^patterns/(?P<pk>[0-9]+)/(?P<action>{'|'.join(decisions.ACTIONS)})/$", decisions.decide, name="decide"),
    path("promotions/", promotions.promotions, name="promotions"),
    path("writes/<int:pk>/retry/", decisions.retry, name="retry"),
    path("writes/<int:pk>/give-up/", decisions.give_up, name="give_up"),
    path("rules/", rules.rules, name="rules"),
    path("rules/written/", rules.written, name="written_rules"),
    path("rules/written/<int:pk>/", rules.written_rule, name="written_rule"),
    path("rules/files/", files.files, name="files"),
    path("rules/files/download/", files.download, name="download_files"),
    # Library
    path("library/", browsing.library, name="library"),
    re_path(r"^library/export\.(?P<suffix>md|json)$", browsing.export, name="library_export"),
    path("library/capture/", capturing.capture, name="library_capture"),
    path("library/capture/history/", capturing.capture_history, name="library_capture_history"),
    path("library/scoring/", scoring.scoring, name="library_scoring"),
    path("library/entries/<int:pk>/", entries.show, name="entry"),
    path("library/entries/<int:pk>/edit/", entries.edit, name="edit_entry"),
    path("library/entries/<int:pk>/decide/", entries.decide, name="decide_entry"),
    path("library/entries/<int:pk>/promote/", entries.promote, name="promote_entry"),
    path("library/guidance/", guidance.guidance, name="guidance"),
    # Outcomes
    path("outcomes/", outcomes.outcomes, name="outcomes"),
    path("outcomes.csv", outcomes.export, {"extension": "csv"}, name="outcomes_csv"),
    path("outcomes.jsonl", outcomes.export, {"extension": "jsonl"}, name="outcomes_jsonl"),
    # Feedback
    path("feedback/", feedback.feedback, name="feedback"),
    path("markers/<int:pk>/category/", feedback.set_category, name="marker_category"),
    path("comments/<int:pk>/start-pattern/", corrections.start_from_comment, name="start_pattern"),
    # Repositories
    path("repositories/", repositories.index, name="repositories"),
    path("repositories/add/", adding.choose, name="add_repository"),
    path("repositories/connect/", adding.connect_repository, name="connect"),
    path("repositories/upload/", adding.upload, name="upload"),
    path("repositories/organisation/", organisations.add_organisation, name="add_organisation"),
    path("repositories/organisation/<slug:owner>/", organisations.choose_repositories, name="choose_repositories"),
    path("repositories/sample/", adding.sample, name="sample"),
    path("repositories/<int:pk>/", repositories.show, name="repository"),
    path("repositories/<int:pk>/status/", repositories.status, name="repository_status"),
    path("repositories/<int:pk>/settings/", repositories.save_settings, name="repository_settings"),
    path("repositories/<int:pk>/count-bot/", repositories.count_bot, name="count_bot"),
    path("repositories/<int:pk>/sync/", repositories.sync_now, name="sync_now"),
    path("repositories/<int:pk>/cancel-upload/", repositories.cancel_upload, name="cancel_upload"),
    path("repositories/<int:pk>/remove/", repositories.remove, name="remove_repository"),
    path("repositories/<int:pk>/reading/", reading.page, name="reading"),
    path("repositories/<int:pk>/reading/progress/", reading.progress, name="reading_progress"),
    path("repositories/<int:pk>/notifications/", notifications.page, name="channels"),
    path("channels/<int:pk>/status/", notifications.status, name="channel_status"),
    path("channels/<int:pk>/change/", notifications.change, name="change_channel"),
    path("channels/<int:pk>/test/", notifications.test, name="test_channel"),
    path("channels/<int:pk>/remove/", notifications.remove, name="remove_channel"),
    # Accounts
    path("connect/", agents.connect, name="connect_agent"),
    path("tokens/", api_tokens.token_page, name="api_tokens"),
    path("tokens/<int:pk>/revoke/", api_tokens.revoke_token, name="revoke_api_token"),
    path("accounts/", include((account_pages, "accounts"))),
]
