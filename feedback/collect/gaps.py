"""Says what an imported history lacks, and why it gave no feedback if it gave none."""

from django.db.models import F

from feedback.models import Repository
from feedback.records import CommentKind
from feedback.wording import count


def describe_gaps(repository: Repository) -> list[str]:
    """Returns a sentence or two for each gap. Call it after the pipeline has run."""
    if repository.is_connected or repository.is_sample or not repository.revision:
        return []
    gaps = [] if repository.markers.exists() else [f"No feedback was found, because {_why_no_feedback(repository)}."]
    if unknown := repository.pulls.filter(is_placeholder=True).count():
        gaps.append(
            f"The exports have comments on {count(unknown, 'PR')} that they do not describe, so there the authors' own "
            "comments cannot be told apart from feedback. Import the pulls too."
        )
    if repository.comments.exists() and not repository.comments.filter(kind=CommentKind.INLINE).exists():
        gaps.append(
            "The exports have no comments on lines of code, where most requests are made. `gh pr list` and "
            "`gh pr view` leave them out. Add them with `gh api --paginate repos/{owner}/{repo}/pulls/comments`."
        )
    return gaps


def _why_no_feedback(repository: Repository) -> str:
    comments = repository.comments.exclude(body="")
    by_reviewers = comments.exclude(author_login=F("pull__author_login"), pull__is_placeholder=False)
    if not repository.configuration.enabled:
        return "capture is switched off in the settings"
    if not comments.exists():
        return (
            "the exports hold no comments or review texts. Add `pulls/comments` from `gh api`, `comments,reviews` to "
            "the `--json` of `gh pr`, or `--pull-comments` to github-backup"
        )
    if not by_reviewers.exists():
        return "every comment is by the author of its own PR"
    if not by_reviewers.filter(author_is_bot=False).exists():
        return "only bots reviewed, and they made no findings or are not listed under “Review bots” in the settings"
    return "no reviewer's comment asks for anything in the categories that are switched on"
