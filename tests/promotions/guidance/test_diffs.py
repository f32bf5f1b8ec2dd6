import os
import subprocess
from difflib import unified_diff

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledgesite.api.mcp.hunks import recounted
from promotions.guidance import GuidanceError, decoded
from promotions.guidance.diffs import changed_files

CHANGE = {
    "app.py": [["    print(total)\n"]],
    "gone.py": [],
    "latin.txt": [["caf\ufffd\n"]],
    "logo.png": [],
    "moved.py": [],
    "résumé.py": [["name = 1\n"]],
    "windows.bat": [["echo new\n"]],
    "a/my logo.png": [],
    "plan b/new notes.md": [["note\n"]],
    "plan b/was moved.py": [],
    'é "and" \\.py': [["odd\n"]],
    "shorter.py": [[]],
}


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    """Runs git in a repository whose last commit makes CHANGE."""
    folder = tmp_path_factory.mktemp("clone")

    def run(*arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        environment = {"GIT_CONFIG_GLOBAL": os.devnull, "PATH": os.environ["PATH"]}
        return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True).stdout

    def commit(files):
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content) if content else (folder / name).unlink()
        run("add", "--all")
        run("commit", "--message", "Change")

    run("init")
    commit({"to move.py": b"moves\n", "shorter.py": b"first\nsecond\n"})
    commit({"app.py": b"def pay(total):\n", "gone.py": b"old\n", "still.py": b"same\n", "windows.bat": b"a\r\n"})
    added = {"logo.png": b"\x89PNG\0", "résumé.py": b"name = 1", "latin.txt": b"caf\xe9\n"}
    moved = {"gone.py": None, "still.py": None, "moved.py": b"same\n"}
    added |= {"a/my logo.png": b"\0", "plan b/new notes.md": b"note\n", 'é "and" \\.py': b"odd\n"}
    moved |= {"to move.py": None, "plan b/was moved.py": b"moves\n", "shorter.py": b"second\n"}
    commit({"app.py": b"def pay(total):\n    print(total)\n", "windows.bat": b"echo new\r\n", **added, **moved})
    return run


def read(diff):
    return {file.path: file.hunks for file in changed_files(decoded(diff))}


@pytest.mark.parametrize(
    "command",
    [
        "diff HEAD^",
        "diff HEAD^ --color=always",
        "diff HEAD^ --binary",
        "diff HEAD^ --unified=0",
        "diff HEAD^ --stat --patch",
        "-c diff.mnemonicPrefix=true diff HEAD^",
        "-c diff.suppressBlankEmpty=true -c core.quotePath=false diff HEAD^",
        "-c diff.noprefix=true diff HEAD^",
        "diff HEAD^ --src-prefix=old/ --dst-prefix=new/",
        "show",
        "format-patch -1 --stdout",
    ],
)
def test_every_way_that_git_prints_a_change_reads_the_same(git, command):
    assert read(git(*command.split())) == CHANGE
    assert read(recounted(decoded(git(*command.split()))).encode()) == CHANGE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_diff_that_windows_saved_reads_the_same(git, encoding):
    lines = git("diff", "HEAD^").decode(errors="replace").splitlines()
    assert read("\r\n".join(lines).encode(encoding)) == CHANGE


def test_an_empty_diff_changes_nothing():
    assert read(b"") == read(b" \r\n") == read(b"\xef\xbb\xbf") == {}


def test_what_is_not_a_whole_diff_is_refused_with_its_cause(git):
    whole = git("diff", "HEAD^", "--", "app.py")
    merge = b"diff --cc a.py\n--- a/a.py\n+++ b/a.py\n@@@ -1,1 -1,1 +1,1 @@@\n++x\n"
    for diff, cause in {
        git("diff", "HEAD^", "--stat"): "not a unified diff",
        b"\x89PNG\0\xff": "not a unified diff",
        whole[: whole.rindex(b"\n+") + 1]: "cut off",
        whole[: whole.rindex(b"\n+")]: "cut off",
        whole.replace(b"\n", b"\r"): "not a unified diff",
        whole[: whole.index(b"@@")]: "cut off",
        whole.replace(b"@@ -1", b"@@ -" + b"9" * 5000): "cannot be read",
        whole.replace(b"app.py", b"a/" * 600 + b"app.py"): "over 1,000 characters",
        b"--- \n+++ \n@@ -1 +1 @@\n-a\n+b\n": "no name",
        merge: "merge",
    }.items():
        with pytest.raises(GuidanceError, match=cause):
            read(diff)


LINES = st.lists(
    st.sampled_from(["", "x", "--- a/x", "++ b/y", "@@ -1 +1 @@", "@@@ z", "a\rb", "\f", "diff --git a/x b/x"])
)


@given(LINES, LINES)
def test_a_files_content_is_never_taken_for_the_diffs_own_lines(before, after):
    lines = list(unified_diff(before, after, "a/f.patch", "b/f.patch", lineterm=""))
    added = [line for file in changed_files("\n".join(lines)) for hunk in file.hunks for line in hunk]
    assert added == [f"{line[1:]}\n" for line in lines[2:] if line.startswith("+")]
