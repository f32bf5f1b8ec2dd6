import base64

from ..messages import Refusal, not_found
from ..model import Conversation, Discussion, DiscussionCategory, DiscussionComment, Label
from ..repository import Repository
from .connections import failure
from .resolvers import GitObject, find_node

NO_COMMIT = "0" * 40


def _authorize(info, repository, role="read", *, author=None):
    repository.authorize_write(info.context.request.token, "discussions", role, author=author)
    if not repository.has_discussions:
        raise Refusal(403, "Discussions are not enabled for this repository")
    return info.context.request.user


def _body(fields):
    if not fields["body"].strip():
        raise Refusal(422, "Body can't be blank")
    return fields["body"]


def _category(info, repository, node_id):
    category = find_node(info, node_id, DiscussionCategory)
    if category not in repository.categories.values():
        raise Refusal(422, "Category must belong to the repository")
    _authorize(info, repository, "maintain" if category.name == "Announcements" else "read")
    return category


def _moderated(info, fields):
    discussion = find_node(info, fields["discussionId"], Discussion)
    return discussion, _authorize(info, discussion.repository, "triage", author=discussion.author)


def create_discussion(info, fields):
    repository = find_node(info, fields["repositoryId"], Repository)
    user, category = _authorize(info, repository), _category(info, repository, fields["categoryId"])
    return {
        "discussion": repository.add_discussion(fields["title"], _body(fields), category=category.name, author=user)
    }


def update_discussion(info, fields):
    discussion, user = _moderated(info, fields)
    if fields.get("categoryId"):
        discussion.category = _category(info, discussion.repository, fields["categoryId"])
        discussion.repository.touch(discussion)
    discussion.repository.edit(discussion, fields.get("body"), title=fields.get("title"), by=user)
    return {"discussion": discussion}


def close_discussion(info, fields):
    discussion, user = _moderated(info, fields)
    if not discussion.closed:
        discussion.repository.close_discussion(discussion, reason=fields.get("reason") or "RESOLVED", by=user)
    return {"discussion": discussion}


def reopen_discussion(info, fields):
    discussion, _ = _moderated(info, fields)
    if discussion.closed:
        discussion.repository.reopen(discussion)
    return {"discussion": discussion}


def add_discussion_comment(info, fields):
    discussion = find_node(info, fields["discussionId"], Discussion)
    user = _authorize(info, discussion.repository)
    reply_to = find_node(info, fields["replyToId"], DiscussionComment) if fields.get("replyToId") else None
    comment = discussion.repository.comment_on_discussion(discussion, _body(fields), author=user, reply_to=reply_to)
    return {"comment": comment}


def add_labels(info, fields):
    item = find_node(info, fields["labelableId"], Conversation)
    item.repository.authorize_write(info.context.request.token, item.permission, "triage")
    names = [find_node(info, node_id, Label).name for node_id in fields.get("labelIds") or ()]
    item.repository.set_labels(item, item.label_names + names)
    return {"labelable": item}


def create_commit(info, fields):
    request, branch = info.context.request, fields["branch"]["branchName"]
    repository = info.context.world.repositories.get(fields["branch"]["repositoryNameWithOwner"].lower())
    if repository is None or branch not in repository.git.branches:
        raise not_found(f"Could not resolve to a ref named refs/heads/{branch}.")
    repository.authorize_write(request.token, "contents", "write")
    if repository.git.branches[branch] != (expected := fields["expectedHeadOid"]):
        raise failure("STALE_DATA", f'Expected branch to point to "{expected}" but it did not.  Pull and try again.')
    if violation := repository.violation(is_signed=True):
        raise Refusal(403, violation)
    changes = fields.get("fileChanges") or {}
    files = {each["path"]: base64.b64decode(each["contents"]) for each in changes.get("additions", ())}
    for each in changes.get("deletions", ()):
        if repository.read_file(each["path"], branch) is None:
            raise not_found(f"A path was requested for deletion which does not exist: {each['path']}")
        files[each["path"]] = None
    message = "\n\n".join(filter(None, (fields["message"]["headline"], fields["message"].get("body"))))
    commit = repository.commit_files(files, message, branch=branch, author=request.user)
    return {"commit": GitObject("Commit", repository, commit.sha)}


def update_refs(info, fields):
    """Every update is checked before any is made."""
    repository = find_node(info, fields["repositoryId"], Repository)
    repository.authorize_write(info.context.request.token, "contents", "write")
    git, updates = repository.git, {each["name"].removeprefix("refs/heads/"): each for each in fields["refUpdates"]}
    for branch, update in updates.items():
        head, after = git.branches.get(branch, NO_COMMIT), update["afterOid"]
        if update.get("beforeOid", head) != head:
            raise Refusal(422, f"refs/heads/{branch} is at {head} but expected {update['beforeOid']}")
        if NO_COMMIT not in (head, after) and git.commits[head] not in git.history(after):
            if repository.blocks_force_pushes:
                raise Refusal(403, "Repository rule violations found\n\nCannot force-push to this branch\n\n")
            if not update.get("force"):
                raise Refusal(422, "Update is not a fast forward")
    for branch, update in updates.items():
        if update["afterOid"] == NO_COMMIT:
            repository.delete_branch(branch)
        else:
            repository.move_branch(branch, update["afterOid"])
    return {}


def _resolver(mutation):
    return lambda _, info, input: mutation(info, input) | {"clientMutationId": input.get("clientMutationId")}


MUTATIONS = {
    "Mutation.createCommitOnBranch": _resolver(create_commit),
    "Mutation.updateRefs": _resolver(update_refs),
    "Mutation.createDiscussion": _resolver(create_discussion),
    "Mutation.updateDiscussion": _resolver(update_discussion),
    "Mutation.closeDiscussion": _resolver(close_discussion),
    "Mutation.reopenDiscussion": _resolver(reopen_discussion),
    "Mutation.addDiscussionComment": _resolver(add_discussion_comment),
    "Mutation.addLabelsToLabelable": _resolver(add_labels),
}
