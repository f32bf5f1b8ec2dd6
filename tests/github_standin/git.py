"""An object store in memory, with the ids that git itself would give."""

import hashlib
import heapq
import posixpath
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from .messages import Refusal

FILE, SYMLINK, FOLDER = "100644", "120000", "040000"


class Entry(NamedTuple):
    mode: str
    sha: str

    @property
    def type(self):
        return "tree" if self.mode == FOLDER else "blob"


@dataclass(frozen=True, eq=False)
class Commit:
    sha: str
    message: str
    parents: tuple
    tree: str
    committed_at: datetime
    authored_at: datetime
    author: str = ""
    exported_url: str = ""
    is_listed: bool = True


class Git:
    def __init__(self):
        self.objects = {}  # As git stores them, before compression.
        self.blobs = {}
        self.trees = {}
        self.commits = {}
        self.branches = {}
        self._last_history = (None, [])

    def _add_object(self, kind, content):
        stored = f"{kind} {len(content)}\0".encode() + content
        sha = hashlib.sha1(stored, usedforsecurity=False).hexdigest()
        self.objects[sha] = stored
        return sha

    def add_blob(self, content):
        content = content.encode() if isinstance(content, str) else content
        sha = self._add_object("blob", content)
        self.blobs[sha] = content
        return sha

    def add_tree(self, files):
        children, folders = {}, {}
        for path, entry in files.items():
            name, _, rest = path.partition("/")
            if rest:
                folders.setdefault(name, {})[rest] = entry
            else:
                children[name] = entry
        for name, inner in folders.items():
            if name in children:
                raise Refusal(422, f"{name} cannot be both a file and a directory")
            children[name] = Entry(FOLDER, self.add_tree(inner))
        names = sorted(children, key=lambda name: name + "/" if name in folders else name)
        rows = [
            f"{children[name].mode.lstrip('0')} {name}\0".encode() + bytes.fromhex(children[name].sha) for name in names
        ]
        sha = self._add_object("tree", b"".join(rows))
        self.trees[sha] = {name: children[name] for name in names}
        return sha

    def add_commit(self, message, tree, parents, author, at, *, is_listed=True):
        signature = f"{author} <{author}@example.com> {int(at.timestamp())} +0000"
        lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        lines += [f"author {signature}", f"committer {signature}", "", message]
        sha = self._add_object("commit", "\n".join(lines).encode())
        self.commits[sha] = Commit(sha, message, tuple(parents), tree, at, at, author, is_listed=is_listed)
        return self.commits[sha]

    def edited_tree(self, tree, entries):
        """The tree with these paths replaced, or removed where the entry is None."""
        files = self.files(tree) | entries
        return self.add_tree({path: entry for path, entry in files.items() if entry})

    def walk(self, tree, prefix=""):
        for name, entry in self.trees.get(tree, {}).items():
            yield prefix + name, entry
            if entry.mode == FOLDER:
                yield from self.walk(entry.sha, f"{prefix}{name}/")

    def files(self, tree):
        return {path: entry for path, entry in self.walk(tree) if entry.mode != FOLDER}

    def entry(self, tree, path):
        entry = Entry(FOLDER, tree)
        for name in filter(None, path.split("/")):
            entry = entry and self.trees.get(entry.sha, {}).get(name)
        return entry

    def link_target(self, tree, path):
        """The ordinary file that the link at this path points to, if there is one."""
        target = self.blobs[self.entry(tree, path).sha].decode()
        if target.startswith("/"):
            return None
        entry = self.entry(tree, posixpath.normpath(posixpath.join(posixpath.dirname(path), target)))
        return entry if entry and entry.mode not in (SYMLINK, FOLDER) else None

    def find_commit(self, name):
        branch = name.removeprefix("refs/").removeprefix("heads/")
        return self.commits.get(self.branches.get(branch, name))

    def history(self, head):
        """Newest first by commit date, as `git log` walks it."""
        if self._last_history[0] == head:
            return self._last_history[1]
        found, seen, waiting = [], {head}, [(0, 0, head)]
        while waiting:
            commit = self.commits[heapq.heappop(waiting)[2]]
            found.append(commit)
            for parent in commit.parents:
                if parent in self.commits and parent not in seen:
                    seen.add(parent)
                    heapq.heappush(waiting, (-self.commits[parent].committed_at.timestamp(), len(seen), parent))
        self._last_history = (head, found)
        return found

    def log(self, head, since=None, until=None, path=None):
        commits = [commit for commit in self.history(head) if commit.is_listed]
        if since:
            commits = [commit for commit in commits if commit.committed_at >= since]
        if until:
            commits = [commit for commit in commits if commit.committed_at <= until]
        if path:
            commits = [commit for commit in commits if self._touches(commit, path)]
        return commits

    def blame(self, head, path):
        """For each line, the commit on the first-parent chain since which the file has had a line with that text."""
        commit = self.commits[head]
        lines = self._lines(commit, path)
        origins = dict.fromkeys(lines, head)
        while commit.parents and commit.parents[0] in self.commits:
            child, commit = commit, self.commits[commit.parents[0]]
            older = [line for line in self._lines(commit, path) if origins.get(line) == child.sha]
            if not older:
                break
            origins |= dict.fromkeys(older, commit.sha)
        return [origins[line] for line in lines]

    def _lines(self, commit, path):
        entry = self.entry(commit.tree, path)
        return self.blobs[entry.sha].splitlines() if entry else []

    def _touches(self, commit, path):
        trees = [self.commits[sha].tree for sha in commit.parents if sha in self.commits] or [None]
        return all(self.entry(tree, path) != self.entry(commit.tree, path) for tree in trees)

    def parent_tree(self, commit):
        parent = self.commits.get(commit.parents[0]) if commit.parents else None
        return parent and parent.tree

    def compare(self, base, head):
        """The commits that only head has, oldest first, and what they change since the two parted."""
        shared = set(self.history(base))
        history = self.history(head)
        fork = next((commit.tree for commit in history if commit in shared), None)
        commits = [commit for commit in reversed(history) if commit not in shared]
        return commits, self.changes(fork, self.commits[head].tree)

    def changes(self, old_tree, new_tree):
        old, new = self.files(old_tree), self.files(new_tree)
        return {path: (old.get(path), new.get(path)) for path in sorted(old | new) if old.get(path) != new.get(path)}

    def merged_tree(self, tree, changes):
        entries = {}
        for path, (before, after) in changes.items():
            current = self.entry(tree, path)
            entries[path] = after if current in (before, after) else self._merge_lines(current, before, after)
        return self.edited_tree(tree, entries)

    def _merge_lines(self, current, before, after):
        conflict = Refusal(405, "Pull Request is not mergeable")
        if None in (current, before, after):
            raise conflict
        with tempfile.TemporaryDirectory() as folder:
            for name, entry in {"current": current, "before": before, "after": after}.items():
                Path(folder, name).write_bytes(self.blobs[entry.sha])
            command = ["git", "merge-file", "--stdout", "current", "before", "after"]
            result = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if result.returncode:
            raise conflict
        return Entry(after.mode, self.add_blob(result.stdout))
