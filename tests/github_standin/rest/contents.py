"""Files and git objects."""

import base64
import posixpath
from fnmatch import fnmatchcase
from urllib.parse import quote

from ..git import FOLDER, SYMLINK, Entry
from ..messages import Refusal, Response, not_found
from . import shapes
from .routing import Routes

INLINE_LIMIT = 1024 * 1024

routes = Routes()


def _git(call):
    if not call.repository.git.branches:
        raise Refusal(409, "Git Repository is empty.")
    return call.repository.git


def _commit(call, ref):
    commit = call.repository.find_commit(ref)
    if commit is None:
        raise not_found(f"No commit found for the ref {ref}" if ref else "This repository is empty.")
    return commit


def _wants_raw(call):
    return "raw" in call.request.headers.get("Accept", "")


def _raw(content):
    return Response(200, content, {"content-type": "application/vnd.github.raw"})


def _decode(text):
    try:
        return base64.b64decode(text.replace("\n", ""), validate=True)
    except ValueError:
        raise Refusal(422, "content is not valid Base64") from None


def _check_path(path):
    if {"", ".", "..", ".git"} & set(path.split("/")):
        raise Refusal(422, "path contains a malformed path component")


def _described(call, path, entry):
    return {
        "type": {FOLDER: "dir", SYMLINK: "symlink"}.get(entry.mode, "file"),
        "name": posixpath.basename(path),
        "path": path,
        "sha": entry.sha,
        "size": len(call.repository.git.blobs.get(entry.sha, b"")),
        "url": f"{call.url}/contents/{quote(path)}",
        "html_url": f"{call.repository.url}/blob/{call.repository.default_branch}/{quote(path)}",
    }


def _through_link(git, tree, path):
    entry = git.entry(tree, path)
    if entry and entry.mode == SYMLINK:
        return git.link_target(tree, path) or entry
    return entry


@routes.add("GET", "~/contents(?:/(.*?))?/?", reads="contents")
def get_contents(call, path):
    git, path = call.repository.git, path or ""
    entry = _through_link(git, _commit(call, call.request.query.get("ref")).tree, path)
    if entry is None:
        raise not_found()
    if entry.mode == FOLDER:
        return [_described(call, posixpath.join(path, name), child) for name, child in git.trees[entry.sha].items()]
    content, shape = git.blobs[entry.sha], _described(call, path, entry)
    if _wants_raw(call):
        return _raw(content)
    if entry.mode == SYMLINK:
        return shape | {"target": content.decode()}
    if len(content) > INLINE_LIMIT:
        return shape | {"encoding": "none", "content": ""}
    return shape | {"encoding": "base64", "content": base64.encodebytes(content).decode()}


@routes.add("PUT", "~/contents/(.+)")
def put_contents(call, path):
    """Writing to a symlink replaces the link, even when the sha is the one that reading it gave."""
    repository, git, payload = call.repository, call.repository.git, call.request.json
    call.authorize("contents", "write")
    _check_path(path)
    if violation := repository.violation(is_signed=False):
        raise Refusal(409, violation)
    message, content = call.required("message"), _decode(call.required("content"))
    branch = payload.get("branch") or repository.default_branch
    if git.branches and branch not in git.branches:
        raise not_found(f"Branch {branch} not found")
    tree = git.find_commit(branch).tree if git.branches else None
    existing = git.entry(tree, path)
    if existing and call.required("sha") not in (existing.sha, _through_link(git, tree, path).sha):
        raise Refusal(409, f"{path} does not match {payload['sha']}")
    commit = repository.commit_files({path: content}, message, branch=branch, author=call.request.user)
    written = _described(call, path, git.entry(commit.tree, path))
    return Response(200 if existing else 201, {"content": written, "commit": shapes.git_commit(call, commit)})


@routes.add("DELETE", "~/contents/(.+)")
def delete_contents(call, path):
    call.authorize("contents", "write")
    branch = call.request.json.get("branch")
    existing = call.repository.git.entry(_commit(call, branch).tree, path)
    if existing is None:
        raise not_found()
    if call.required("sha") != existing.sha:
        raise Refusal(409, f"{path} does not match {call.required('sha')}")
    message = call.required("message")
    commit = call.repository.commit_files({path: None}, message, branch=branch, author=call.request.user)
    return {"content": None, "commit": shapes.git_commit(call, commit)}


def _ref(call, branch):
    sha = _git(call).branches.get(branch)
    if sha is None:
        raise not_found()
    return {
        "ref": f"refs/heads/{branch}",
        "url": f"{call.url}/git/refs/heads/{quote(branch)}",
        "object": {"type": "commit", "sha": sha, "url": f"{call.url}/git/commits/{sha}"},
    }


@routes.add("GET", "~/git/refs?/heads/(.+)", reads="contents")
def get_ref(call, branch):
    return _ref(call, branch)


@routes.add("GET", "~/git/(?:refs|matching-refs/heads/?(.*))", reads="contents")
def list_refs(call, prefix):
    return call.page([name for name in sorted(_git(call).branches) if name.startswith(prefix or "")], _ref)


def _known_commit(call, sha):
    if sha not in _git(call).commits:
        raise Refusal(422, "Object does not exist")
    return sha


@routes.add("POST", "~/git/refs")
def create_ref(call):
    call.authorize("contents", "write")
    ref, sha = call.required("ref"), _known_commit(call, call.required("sha"))
    branch = ref.removeprefix("refs/heads/")
    if branch == ref or ".." in branch or set(branch) & set(" ~^:?*[\\"):
        raise Refusal(422, f"{ref} is not a valid ref name.")
    if branch in _git(call).branches:
        raise Refusal(422, "Reference already exists")
    if any(name.startswith(f"{branch}/") or branch.startswith(f"{name}/") for name in _git(call).branches):
        raise Refusal(422, "Reference update failed")
    if not fnmatchcase(branch, call.repository.branch_pattern):
        raise Refusal(422, "Reference update failed")
    call.repository.move_branch(branch, sha)
    return _ref(call, branch)


def _existing_branch(call, branch):
    call.authorize("contents", "write")
    if branch not in _git(call).branches:
        raise Refusal(422, "Reference does not exist")
    return _git(call).find_commit(branch)


@routes.add("PATCH", "~/git/refs/heads/(.+)")
def update_ref(call, branch):
    tip, sha = _existing_branch(call, branch), _known_commit(call, call.required("sha"))
    if not call.request.json.get("force") and tip not in _git(call).history(sha):
        raise Refusal(422, "Update is not a fast forward")
    call.repository.move_branch(branch, sha)
    return _ref(call, branch)


@routes.add("DELETE", "~/git/refs/heads/(.+)")
def delete_ref(call, branch):
    _existing_branch(call, branch)
    if branch == call.repository.default_branch:
        raise Refusal(422, "Cannot delete the default branch")
    call.repository.delete_branch(branch, by=call.request.user)
    return Response(204)


@routes.add("GET", "~/branches/(.+)", reads="contents")
def get_branch(call, branch):
    if branch not in call.repository.git.branches:
        raise not_found("Branch not found")
    return {"name": branch, "protected": False, "commit": shapes.commit(call, _commit(call, branch))}


@routes.add("GET", "~/commits", reads="contents")
def list_commits(call):
    git, query = _git(call), call.request.query
    head = _commit(call, query.get("sha")).sha
    return call.page(git.log(head, call.date("since"), call.date("until"), query.get("path")), shapes.commit)


@routes.add("GET", "~/commits/(.+)", reads="contents")
def get_commit(call, ref):
    git, commit = _git(call), _commit(call, ref)
    files = [shapes.changed_file(call, change) for change in git.changes(git.parent_tree(commit), commit.tree).items()]
    return shapes.commit(call, commit) | {"files": files}


@routes.add("GET", "~/git/commits/([0-9a-f]{40})", reads="contents")
def get_git_commit(call, sha):
    return shapes.git_commit(call, _commit(call, sha))


@routes.add("POST", "~/git/commits")
def create_commit(call):
    call.authorize("contents", "write")
    git, tree = _git(call), call.required("tree")
    if tree not in git.trees:
        raise Refusal(422, "Tree SHA does not exist")
    parents = [_known_commit(call, sha) for sha in call.request.json.get("parents", [])]
    commit = git.add_commit(call.required("message"), tree, parents, call.request.user.login, call.world.clock.now())
    return shapes.git_commit(call, commit)


def _tree_sha(call, name):
    if name in _git(call).trees:
        return name
    ref, _, path = name.partition(":")
    entry = _git(call).entry(_commit(call, ref).tree, path)
    if entry is None or entry.mode != FOLDER:
        raise not_found()
    return entry.sha


@routes.add("GET", "~/git/trees/(.+)", reads="contents")
def get_tree(call, name):
    git, sha = _git(call), _tree_sha(call, name)
    rows = []
    for path, entry in git.walk(sha) if "recursive" in call.request.query else git.trees[sha].items():
        row = {"path": path, "mode": entry.mode, "type": entry.type, "sha": entry.sha}
        row["url"] = f"{call.url}/git/{entry.type}s/{entry.sha}"
        if entry.mode != FOLDER:
            row["size"] = len(git.blobs[entry.sha])
        rows.append(row)
    return {"sha": sha, "url": f"{call.url}/git/trees/{sha}", "tree": rows, "truncated": False}


@routes.add("POST", "~/git/trees")
def create_tree(call):
    call.authorize("contents", "write")
    git, payload, entries = _git(call), call.request.json, {}
    for row in payload.get("tree", []):
        _check_path(row["path"])
        sha = git.add_blob(row["content"]) if "content" in row else row.get("sha")
        if sha and sha not in git.blobs:
            raise Refusal(422, f"tree.sha {sha} is not a valid blob")
        entries[row["path"]] = sha and Entry(row["mode"], sha)
    base = payload.get("base_tree") and _tree_sha(call, payload["base_tree"])
    return get_tree(call, git.edited_tree(base, entries))


@routes.add("GET", "~/git/blobs/([0-9a-f]{40})", reads="contents")
def get_blob(call, sha):
    content = _git(call).blobs.get(sha)
    if content is None:
        raise not_found()
    if _wants_raw(call):
        return _raw(content)
    shape = {"sha": sha, "url": f"{call.url}/git/blobs/{sha}", "size": len(content)}
    return shape | {"encoding": "base64", "content": base64.encodebytes(content).decode()}


@routes.add("POST", "~/git/blobs")
def create_blob(call):
    call.authorize("contents", "write")
    content = call.required("content")
    sha = _git(call).add_blob(_decode(content) if call.request.json.get("encoding") == "base64" else content)
    return {"sha": sha, "url": f"{call.url}/git/blobs/{sha}"}
