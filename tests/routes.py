"""Every route, and who may use it. test_routes.py fails on one that is missing."""

from dataclasses import dataclass, field
from enum import IntEnum

from feedback.models import Role
from knowledgesite.web.patterns.decisions import ACTIONS


class Level(IntEnum):
    ANYONE = 0
    VIEWER = Role.VIEWER
    MAINTAINER = Role.MAINTAINER
    ADMINISTRATOR = Role.ADMINISTRATOR
    SUPERUSER = 4
    NOBODY = 5  # The method is not allowed, or takes a secret of its own.


ANYONE, VIEWER, MAINTAINER, ADMINISTRATOR, SUPERUSER, NOBODY = Level


@dataclass(frozen=True)
class Route:
    url: str  # Each {name} is one of `plant`'s rows, here and in the form.
    get: Level = NOBODY  # The least that each method takes.
    post: Level = NOBODY
    form: dict = field(default_factory=dict)  # One that changes something when the right person posts it.
    queries: tuple = ()  # Other views of the same page.
    is_list: bool = False  # It takes `q` and `repo`, and shows planted text to those who may see it.


APPROVAL = {"pattern": "{pattern}", "{pattern}-rule": "Translate it.", "{pattern}-target": "agents"}
ROUTES = [
    Route("/", VIEWER, is_list=True, queries=("all=1", "wall=1")),
    Route("/overview/feedback/", VIEWER, queries=("period=all",)),
    Route("/inbox/", VIEWER, is_list=True, queries=("view=emerging", "view=dormant", "selected={pattern}")),
    Route("/inbox/bulk/", post=MAINTAINER, form={"pattern": "{pattern}", "why": "No."}),
    Route("/inbox/approve/", MAINTAINER, MAINTAINER, APPROVAL, queries=("pattern={pattern}",)),
    Route("/undo/", post=MAINTAINER, form={"correction": "{correction}"}),
    Route(
        "/patterns/new/",
        VIEWER,
        MAINTAINER,
        {"repository": "{repository}", "rule": "Sort the imports.", "separate": "1"},
    ),
    Route("/patterns/{pattern}/", VIEWER),
    Route("/patterns/{landed}/", VIEWER),
    Route("/patterns/{pattern}/preview/", post=MAINTAINER),
    Route("/patterns/{landed}/progress/", VIEWER),
    Route("/patterns/{pattern}/related/", VIEWER, queries=("find=string",)),
    Route("/patterns/{pattern}/correct/", post=MAINTAINER, form={"action": "category", "category": "security"}),
    Route("/patterns/{pattern}/reject/", post=MAINTAINER, form={"why": "No."}),
    *(Route(f"/patterns/{{pattern}}/{action}/", post=MAINTAINER) for action in ACTIONS if action != "reject"),
    Route("/promotions/", VIEWER, is_list=True),
    Route("/writes/{write}/retry/", post=MAINTAINER),
    Route("/writes/{write}/give-up/", post=MAINTAINER),
    Route("/rules/", VIEWER, is_list=True),
    Route("/rules/written/", VIEWER, is_list=True),
    Route("/rules/written/{written}/", VIEWER),
    Route("/rules/files/?repo={name}", VIEWER, MAINTAINER),
    Route("/rules/files/download/?repo={name}", VIEWER, VIEWER),
    Route("/feedback/", VIEWER, is_list=True),
    Route("/markers/{marker}/category/", post=MAINTAINER, form={"category": "security"}),
    Route("/comments/{comment}/start-pattern/", post=MAINTAINER),
    Route("/outcomes/", VIEWER, is_list=True),
    Route("/outcomes.csv", VIEWER, is_list=True),
    Route("/outcomes.jsonl", VIEWER, is_list=True),
    Route("/library/", VIEWER, is_list=True),
    Route("/library/export.md", VIEWER, is_list=True),
    Route("/library/export.json", VIEWER, is_list=True),
    Route("/library/guidance/?repo={name}&pr=1", VIEWER),
    Route("/library/capture/?repo={name}", VIEWER, MAINTAINER, {"source": "8", "force": "on"}),
    Route("/library/capture/history/?repo={name}", post=MAINTAINER),
    Route("/library/scoring/?repo={name}", VIEWER, ADMINISTRATOR),
    Route("/library/entries/{entry}/", VIEWER),
    Route("/library/entries/{entry}/edit/", MAINTAINER, MAINTAINER),
    Route("/library/entries/{entry}/decide/", post=MAINTAINER, form={"action": "dismiss", "seen": "{seen}"}),
    Route("/library/entries/{entry}/promote/", post=MAINTAINER),
    Route("/repositories/", VIEWER),
    Route("/repositories/add/", SUPERUSER),
    Route("/repositories/connect/", SUPERUSER, SUPERUSER),
    Route("/repositories/upload/", SUPERUSER, SUPERUSER),
    Route("/repositories/sample/", post=SUPERUSER),
    Route("/repositories/organisation/", SUPERUSER, SUPERUSER),
    Route("/repositories/organisation/acme/", SUPERUSER, SUPERUSER),
    Route("/repositories/{repository}/", VIEWER),
    Route("/repositories/{repository}/status/", VIEWER),
    Route("/repositories/{repository}/settings/", post=ADMINISTRATOR),
    Route("/repositories/{repository}/count-bot/", post=ADMINISTRATOR),
    Route("/repositories/{repository}/sync/", post=MAINTAINER),
    Route("/repositories/{repository}/cancel-upload/", post=ADMINISTRATOR),
    Route("/repositories/{repository}/remove/", post=ADMINISTRATOR, form={"name": "{name}"}),
    Route("/repositories/{repository}/reading/", VIEWER, ADMINISTRATOR, {"way": "agent"}),
    Route("/repositories/{repository}/reading/progress/", VIEWER),
    Route("/repositories/{repository}/notifications/", ADMINISTRATOR, ADMINISTRATOR),
    Route("/channels/{channel}/status/", ADMINISTRATOR),
    Route("/channels/{channel}/change/", post=ADMINISTRATOR),
    Route("/channels/{channel}/test/", post=ADMINISTRATOR),
    Route("/channels/{channel}/remove/", post=ADMINISTRATOR),
    Route("/accounts/sign-in/", ANYONE, ANYONE),
    Route("/accounts/sign-out/", post=VIEWER),
    Route("/accounts/link/unknown/", ANYONE, ANYONE),
    Route("/accounts/password/", VIEWER, VIEWER),
    Route("/accounts/github/"),
    Route("/accounts/github/callback/"),
    Route("/accounts/github/disconnect/", post=VIEWER),
    Route("/accounts/invitation/", ANYONE, ANYONE),
    Route("/accounts/invitation/unknown/", ANYONE),
    Route(
        "/accounts/invitations/",
        ADMINISTRATOR,
        ADMINISTRATOR,
        {"invitee": "a colleague", "role": "1", "repositories": "{repository}"},
    ),
    Route("/accounts/invitations/{invitation}/revoke/", post=ADMINISTRATOR, form={"revoke": ""}),
    Route("/accounts/members/{repository}/", ADMINISTRATOR, ADMINISTRATOR, {"user": "owner", "role": "1"}),
    Route("/accounts/members/{repository}/{user}/", post=ADMINISTRATOR, form={"role": "3"}),
    Route("/accounts/users/", SUPERUSER),
    Route("/accounts/users/{user}/", post=SUPERUSER, form={"change": "make_administrator"}),
    Route("/accounts/users/{user}/link/", post=SUPERUSER),
    Route("/accounts/audit-log/", ADMINISTRATOR, is_list=True),
    Route("/connect/", VIEWER, VIEWER, {"name": "Agent"}),
    Route("/tokens/", VIEWER, VIEWER),
    Route("/tokens/{token}/revoke/", post=SUPERUSER),  # Someone else's.
    Route("/api/v1/", ANYONE, ANYONE),
    Route("/api/v1/openapi.json", ANYONE, ANYONE),
    Route("/api/v1/unknown"),
    Route("/api/v1/repositories", VIEWER),
    Route("/api/v1/repositories/{name}", VIEWER),
    Route("/api/v1/patterns", VIEWER, is_list=True),
    Route("/api/v1/patterns/{pattern}", VIEWER),
    Route("/api/v1/patterns/{pattern}/evidence", VIEWER),
    Route("/api/v1/patterns/{pattern}/decisions", post=MAINTAINER, form={"action": "reject", "reason": "No."}),
    Route("/api/v1/decisions", VIEWER, is_list=True),
    Route("/api/v1/rules", VIEWER, is_list=True),
    Route("/api/v1/written-rules", VIEWER, is_list=True),
    Route("/api/v1/written-rules/{written}/evidence", VIEWER),
    Route("/api/v1/library", VIEWER, is_list=True),
    Route("/api/v1/library/{entry}", VIEWER),
    Route("/api/v1/guidance?repo={name}&pr=1", VIEWER),
    Route("/api/v1/guidance.md?repo={name}&pr=1", VIEWER),
    Route("/api/v1/checklist?repo={name}", post=VIEWER),
    Route("/api/v1/checklist.md?repo={name}", post=VIEWER),
    Route("/api/v1/outcomes", VIEWER, is_list=True),
    Route("/mcp"),  # It takes no cookie. Its roles are tested with a client of its own.
    Route("/webhooks/github/"),
    Route("/healthz", ANYONE),
    Route("/metrics"),
]
