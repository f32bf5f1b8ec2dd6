"""The GraphQL selections that several operations share."""

import re

PAGING = "totalCount pageInfo { hasNextPage endCursor }"
ITEM = "__typename id number url title body createdAt updatedAt closed author { __typename login }"

# First pages are sized so that 25 PRs cost about 9 points and few PRs need a second request.
FRAGMENTS = {
    "Text": """Comment {
        id body createdAt updatedAt lastEditedAt authorAssociation
        author { __typename login } editor { __typename login }
    }""",
    "Review": "PullRequestReview { ...Text fullDatabaseId url state submittedAt isMinimized }",
    "Remark": "IssueComment { ...Text fullDatabaseId url isMinimized }",
    "Inline": """PullRequestReviewComment {
        ...Text fullDatabaseId url state isMinimized path originalLine originalStartLine diffHunk
        replyTo { fullDatabaseId } pullRequestReview { fullDatabaseId }
    }""",
    "Thread": f"PullRequestReviewThread {{ id isResolved comments(first: 20) {{ {PAGING} nodes {{ ...Inline }} }} }}",
    "PullWithoutDiff": f"""PullRequest {{
        ...Text number title url state isDraft closedAt mergedAt mergeCommit {{ oid }}
        headRefOid headRefName baseRefName
        labels(first: 20) {{ {PAGING} nodes {{ name }} }}
        reviews(first: 50) {{ {PAGING} nodes {{ ...Review }} }}
        comments(first: 50) {{ {PAGING} nodes {{ ...Remark }} }}
        reviewThreads(first: 30) {{ {PAGING} nodes {{ ...Thread }} }}
    }}""",
    "Pull": f"""PullRequest {{
        ...PullWithoutDiff changedFiles commits {{ totalCount }} files(first: 100) {{ {PAGING} nodes {{ path }} }}
    }}""",
    "Reply": "DiscussionComment { ...Text databaseId url isMinimized deletedAt }",
    "Post": f"DiscussionComment {{ ...Reply replies(first: 20) {{ {PAGING} nodes {{ ...Reply }} }} }}",
    "Opening": "Discussion { ...Text number title url closed closedAt category { name } }",
    "Talk": f"Discussion {{ ...Opening comments(first: 30) {{ {PAGING} nodes {{ ...Post }} }} }}",
    "Revision": "UserContentEdit { editedAt deletedAt diff editor { __typename login } }",
}


def with_fragments(operation: str) -> str:
    """Appends the fragments that the operation uses, and no others, which GraphQL forbids."""
    used: dict[str, str] = {}
    texts = [operation]
    while texts:
        for name in re.findall(r"\.\.\.(\w+)", texts.pop()):
            if name not in used:
                used[name] = f"fragment {name} on {FRAGMENTS[name]}"
                texts.append(FRAGMENTS[name])
    return "\n".join([operation, *used.values()])
