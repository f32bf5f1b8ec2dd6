from .conversations import ConversationActions, locked
from .git import FILE, SYMLINK, Entry, Git
from .messages import Refusal, invalid
from .model import ROLES, WEB_URL, Discussion, Issue, Label, PullRequest
from .pulls import PullActions

COPILOT = "copilot-swe-agent[bot]"


class Repository(ConversationActions, PullActions):
    """Its methods act as a person on github.com would. Only the HTTP routes check permissions."""

    typename = "Repository"
    description = None
    is_fork = False

    def __init__(self, world, full_name, *, private, discussions, issues):
        self.world = world
        self.id = next(world.repository_ids)
        self.node_id = f"Repository_{self.id}"
        self.full_name = full_name
        self.is_private = private
        self.is_archived = False
        self.has_discussions = discussions
        self.has_issues = issues
        self.has_copilot = False
        self.requires_signatures = False
        self.blocks_force_pushes = False
        self.commit_rule = ""  # The words of a ruleset's rule that every commit through the API breaks.
        self.branch_pattern = "*"  # What a ruleset lets a new branch be called.
        self.default_branch = "main"
        self.git = Git()
        self.roles = {}
        self.labels = {}
        self.categories = {}
        self.numbered = {}
        world.user(full_name.partition("/")[0], type="Organization")

    @property
    def owner(self):
        return self.world.user(self.full_name.partition("/")[0], type="Organization")

    @property
    def name(self):
        return self.full_name.partition("/")[2]

    @property
    def url(self):
        return f"{WEB_URL}/{self.full_name}"

    @property
    def issues(self):
        return self._all(Issue)

    @property
    def pulls(self):
        return self._all(PullRequest)

    @property
    def discussions(self):
        return self._all(Discussion)

    @locked
    def _all(self, kind):
        return [item for item in self.numbered.values() if isinstance(item, kind)]

    @locked
    def rename(self, full_name):
        self.full_name = full_name
        self.world.repositories[full_name.lower()] = self

    @locked
    def grant(self, login, permission):
        if permission not in ROLES:
            raise ValueError(f"{permission} is not one of {', '.join(ROLES)}")
        self.roles[self.world.user(login)] = permission

    def role(self, user):
        is_app = any(installation.user is user for installation in self.world.installations.values())
        role = "admin" if user is self.owner else self.roles.get(user, "write" if is_app else "none")
        return "read" if role == "none" and not self.is_private else role

    def allows(self, user, role):
        return ROLES.index(self.role(user)) >= ROLES.index(role)

    def collaborators(self):
        return [user for user, role in self.roles.items() if role != "none"]

    def assignable(self):
        return [user for user in self.roles if self.allows(user, "triage")]

    def association(self, user):
        if user is self.owner:
            return "OWNER"
        if self.roles.get(user, "none") != "none":
            return "COLLABORATOR"
        has_merged = any(pull.merged and pull.author is user for pull in self.pulls)
        return "CONTRIBUTOR" if user and has_merged else "NONE"

    def authorize_write(self, token, permission, role="read", *, author=None):
        """`author` is whoever may make this change without the role."""
        token.require(permission, write=True)
        if self.is_archived:
            raise Refusal(403, "Repository was archived so is read-only.")
        if token.user is not author and not self.allows(token.user, role):
            raise Refusal(403, f"{token.user.login} does not have the correct permissions: {role} access is needed")

    def violation(self, *, is_signed):
        """What the rulesets say against a commit, if anything."""
        unsigned = self.requires_signatures and not is_signed
        broken = self.commit_rule or (unsigned and "Commits must have verified signatures.")
        return broken and f"Repository rule violations found\n\n{broken}\n\n"

    def label(self, name):
        return self.labels.get(name.lower())

    @locked
    def add_label(self, name, color="ededed", description=None):
        if self.label(name):
            raise invalid("Label", "name", "already_exists")
        if len(description or "") > 100:
            raise invalid("Label", "description", "custom", "description is too long (maximum is 100 characters)")
        self.labels[name.lower()] = self.world.create(Label, name=name, color=color, description=description)
        return self.label(name)

    def find_commit(self, ref=None):
        return self.git.find_commit(self.default_branch if ref in (None, "", "HEAD") else ref)

    @locked
    def commit_files(self, files, message="Update files", *, symlinks=None, branch=None, author="maintainer", at=None):
        branch, at = branch or self.default_branch, self.world.clock.now(at)
        parent = self.find_commit(branch) or self.find_commit()
        tree = parent and parent.tree
        entries = {path: Entry(SYMLINK, self.git.add_blob(target)) for path, target in (symlinks or {}).items()}
        for path, content in files.items():
            entries[path] = None if content is None else Entry(FILE, self.git.add_blob(content))
        login = self.world.user(author or "ghost").login
        commit = self.git.add_commit(
            message, self.git.edited_tree(tree, entries), [parent.sha] if parent else [], login, at
        )
        self.move_branch(branch, commit.sha, at)
        if branch == self.default_branch:
            self.close_referenced_issues(message, author, at)
        return commit

    def move_branch(self, branch, sha, at=None):
        previous = self.git.branches.get(branch)
        self.git.branches[branch] = sha
        for pull in self.pulls:
            if (pull.head_ref, pull.head_sha) == (branch, previous) and not pull.closed:
                pull.head_sha = sha
                pull.commits, pull.changes = self.git.compare(self.git.branches[pull.base_ref], sha)
                self.touch(pull, at)
                if not pull.commits:  # As GitHub does when a branch is reset to its base.
                    self.close_pull(pull, at=at)

    @locked
    def delete_branch(self, branch, *, by="maintainer"):
        del self.git.branches[branch]
        for pull in self.pulls:
            if branch in (pull.head_ref, pull.base_ref) and not pull.closed:
                self.close_pull(pull, by=by)

    @locked
    def read_file(self, path, ref=None):
        """The text at this path (for a symlink, where it points), or None."""
        commit = self.find_commit(ref)
        entry = commit and self.git.entry(commit.tree, path)
        return self.git.blobs[entry.sha].decode() if entry else None
