"""Paths as the library compares them."""

ROOT = "/"  # The files that are in no folder.


def places_holding(path: str) -> list[str]:
    """The path itself and each folder above it."""
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in range(len(names), 0, -1)] if len(names) > 1 else [path, ROOT]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def normal_path(typed: str) -> str:
    """Spells a path as git does: from the repository's root, with no slash at either end."""
    return "/".join(name for name in typed.strip().replace("\\", "/").split("/") if name not in ("", "."))
