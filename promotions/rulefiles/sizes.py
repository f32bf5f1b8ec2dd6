"""Each instruction file's size against the limit of the agent that reads it."""

import posixpath
from dataclasses import dataclass

from promotions.rulefiles.document import Document
from promotions.rulefiles.links import follow_links
from promotions.rulefiles.records import Files, RepoFile, RuleFileError
from promotions.rulefiles.targets import SizeLimit, target_of

NEARLY_FULL = 0.9
SIZE_WARNING = "With this rule,"


@dataclass(frozen=True)
class FileSize:
    path: str
    used: int
    unit: str
    limit: SizeLimit | None
    counted: tuple[str, ...]  # The files that make up `used`: a link's destination, or Codex's chain.

    @property
    def share(self) -> float:
        return self.used / self.limit.amount if self.limit else 0.0


def sizes(files: Files) -> list[FileSize]:
    """Measures each instruction file, leaving out unreadable files and links that lead nowhere."""
    found = []
    for path in sorted(files):
        target = target_of(path)
        if target is None or _content(files, path) is None:
            continue
        read = _codex_chain(files, path) if target.key == "agents" else [path]
        contents = [content for each in read if (content := _content(files, each))]
        unit = target.limit.unit if target.limit else "bytes"
        used = sum(_measure(content.text, unit) for content in contents)
        found.append(FileSize(path, used, unit, target.limit, tuple(content.path for content in contents)))
    return found


def size_warnings(files: Files, path: str, new_text: str) -> list[str]:
    """Warns, for each limit, of the fullest file that this change takes near it or past it."""
    affected = [size for size in sizes({**files, path: RepoFile(path, new_text)}) if path in size.counted]
    fullest = {size.limit: size for size in sorted(affected, key=lambda size: size.share)}
    return [
        f"{SIZE_WARNING} {' plus '.join(size.counted)} comes to {size.used:,} {size.unit}, "
        f"{'over' if size.share > 1 else 'close to'} the limit of {limit.amount:,}: {limit.consequence}."
        for limit, size in fullest.items()
        if limit and size.share >= NEARLY_FULL
    ]


def _content(files: Files, path: str) -> RepoFile | None:
    try:
        file = files.get(follow_links(files, path))
    except RuleFileError:
        return None
    return file if file and (file.is_editable or file.text) else None


def _codex_chain(files: Files, path: str) -> list[str]:
    """Lists the files that Codex joins: one from each folder, from the root down."""
    chain = [path]
    folder = posixpath.dirname(path)
    while folder:
        folder = posixpath.dirname(folder)
        for name in ("AGENTS.override.md", "AGENTS.md"):
            content = _content(files, posixpath.join(folder, name))
            if content and content.text.strip():
                chain.insert(0, posixpath.join(folder, name))
                break
    return chain


def _measure(text: str, unit: str) -> int:
    if unit == "lines":
        return len(Document(text).lines)
    return len(text) if unit == "characters" else len(text.encode())
