from django.urls import path, re_path

from promotions.guidance.views import guidance
from promotions.views import corrections, decisions, inbox, pattern, promotions, rules

urlpatterns = [
    path("library/guidance/", guidance, name="guidance"),
    path("inbox/", inbox.inbox, name="inbox"),
    path("inbox/bulk/", inbox.bulk, name="bulk"),
    path("patterns/new/", corrections.new_pattern, name="new_pattern"),
    path("patterns/<int:pk>/", pattern.show, name="pattern"),
    path("patterns/<int:pk>/preview/", pattern.preview, name="preview"),
    path("patterns/<int:pk>/progress/", pattern.progress, name="pattern_progress"),
    path("patterns/<int:pk>/related/", corrections.related, name="related"),
    path("patterns/<int:pk>/correct/", corrections.correct, name="correct"),
    re_path(rf"^patterns/(?P<pk>[0-9]+)/(?P<action>{'|'.join(decisions.ACTIONS)})/$", decisions.decide, name="decide"),
    path("promotions/", promotions.promotions, name="promotions"),
    path("writes/<int:pk>/retry/", decisions.retry, name="retry"),
    path("writes/<int:pk>/give-up/", decisions.give_up, name="give_up"),
    path("rules/", rules.rules, name="rules"),
]
