"""What a connection's credentials may do, as far as can be known without writing anything."""

from dataclasses import dataclass
from enum import StrEnum

from feedback.github import Part, missing_category_advice, switched_off_advice
from feedback.models import Connection

CREATE_ISSUES = "Create issues"
CREATE_DISCUSSIONS = "Create discussions"
OPEN_PULL_REQUESTS = "Open pull requests"
WRITER_ROLES = ("ADMIN", "MAINTAIN", "WRITE")
PERMISSION_NAMES = {
    "pull_requests": "Pull requests",
    "discussions": "Discussions",
    "contents": "Contents",
    "issues": "Issues",
}


class Allowed(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Capability:
    name: str
    state: Allowed
    advice: str = ""


def capabilities(connection: Connection, category: str = "") -> list[Capability]:
    """Lists what the credentials may do. `category` stands in for the repository's discussion category."""
    discussions_off = "" if connection.has_discussions else switched_off_advice(connection.repository.full_name)
    issues_off = (
        "" if connection.has_issues else "Issues are switched off. Tick Issues under Settings → General → Features."
    )
    no_discussion = discussions_off or _denial(connection, Part.DISCUSSIONS) or _missing_category(connection, category)
    no_labels = issues_off or _lacks_push(connection, "GitHub drops the labels and assignees of its issues")
    no_pull = (
        _denial(connection, Part.CONTENTS)
        or _denial(connection, Part.PULLS)
        or _lacks_push(connection, "it cannot push a branch")
        or ("" if connection.head_sha else "The repository is empty. Push a first commit.")
    )
    return [
        _reading("Read pull requests", _denial(connection, Part.PULLS)),
        _reading("Read discussions", discussions_off or _denial(connection, Part.DISCUSSIONS)),
        _reading("Read contents", _denial(connection, Part.CONTENTS)),
        _writing(CREATE_ISSUES, connection, issues_off, "issues"),
        _writing("Set labels", connection, no_labels, "issues"),
        _writing(CREATE_DISCUSSIONS, connection, no_discussion, "discussions"),
        _writing(OPEN_PULL_REQUESTS, connection, no_pull, "contents", "pull_requests"),
    ]


def denial_advice(part: Part) -> str:
    name = PERMISSION_NAMES[part]
    return f"These credentials may not read {name.lower()}. Give the token or App read access to {name} on GitHub."


def _denial(connection: Connection, part: Part) -> str:
    return denial_advice(part) if part in connection.denied_parts else ""


def _missing_category(connection: Connection, category: str) -> str:
    wanted = category or connection.repository.discussion_category
    if wanted.casefold() in (name.casefold() for name in connection.discussion_categories):
        return ""
    return missing_category_advice(wanted, connection.discussion_categories)


def _lacks_push(connection: Connection, consequence: str) -> str:
    if not connection.role or connection.role in WRITER_ROLES:  # An App has no role.
        return ""
    return f"{connection.login} has no write access, so {consequence}. Give that account the Write role."


def _reading(name: str, obstacle: str) -> Capability:
    return Capability(name, Allowed.NO if obstacle else Allowed.YES, obstacle)


def _writing(name: str, connection: Connection, obstacle: str, *permissions: str) -> Capability:
    needed = " and ".join(PERMISSION_NAMES[permission] for permission in permissions)
    if connection.is_archived:
        return Capability(name, Allowed.NO, "The repository is archived. Unarchive it in its settings on GitHub.")
    if obstacle:
        return Capability(name, Allowed.NO, obstacle)
    if connection.app_permissions is not None:
        if all(connection.app_permissions.get(permission) == "write" for permission in permissions):
            return Capability(name, Allowed.YES)
        return Capability(
            name, Allowed.NO, f"Give the App write access to {needed}, and accept that in its installation."
        )
    if connection.scopes is not None:
        scope = "repo" if connection.repository.is_private else "public_repo"
        if {"repo", scope} & set(connection.scopes):
            return Capability(name, Allowed.YES)
        return Capability(name, Allowed.NO, f"Give the token the {scope} scope.")
    return Capability(
        name,
        Allowed.UNKNOWN,
        f"What a fine-grained token may write is known only once it is tried. It needs write access to {needed}.",
    )
