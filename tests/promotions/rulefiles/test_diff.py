import shutil
import subprocess

import pytest

from promotions.rulefiles.diff import unified_diff
from promotions.rulefiles.records import FileEdit
from tests.requirements import missing

LONG = "".join(f"line {number}\n" for number in range(30))


@pytest.mark.parametrize("path", ["AGENTS.md", "my docs/a b.md", "règles/日本 語.md"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "new\n"),
        (None, ""),
        ("old\r\n", None),
        ("", None),
        ("", "text\n"),
        ("text\n", ""),
        ("a\r\nb\r\n", "a\r\nb\r\nc\r\n"),
        ("a\r\nb\nc", "a\r\nb\nc\r\nd"),
        ("a\rb\r", "a\rb\rc\r"),
        ("a", "a\n"),
        ("\ufeffa\n", "\ufeffb\na\n"),
        ("a\fb\x1c\x85\u2028c\v\n", "a\fb\x1c\x85\u2028c\v\nd\n"),
        ("-- a/x\n\\ b\n", "++ b/x\n\\ b\n"),
        (LONG, "top\n" + LONG + "end\n"),
    ],
)
def test_git_applies_the_patch(tmp_path, path, before, after):
    if not shutil.which("git"):
        missing("git is not installed")
    file = tmp_path / path
    file.parent.mkdir(exist_ok=True)
    if before is not None:
        file.write_bytes(before.encode())
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    patch = unified_diff(FileEdit(path, before, after)).encode()
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=patch, cwd=tmp_path, check=True)
    assert (file.read_bytes().decode() if file.exists() else None) == after


def test_no_change_is_no_patch():
    assert unified_diff(FileEdit("AGENTS.md", "a\n", "a\n")) == ""
