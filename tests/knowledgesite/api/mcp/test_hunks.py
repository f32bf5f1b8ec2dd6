import difflib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledgesite.api.mcp.hunks import recounted
from promotions.guidance.diffs import changed_files

LINES = st.lists(st.sampled_from(["", "a", " b", "+c", "-- d", "@@ -1 +1 @@", "diff --git a/x b/x", "é\r", "\f"]))


def added_lines(diff):
    return {file.path: [line for hunk in file.hunks for line in hunk] for file in changed_files(diff)}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(LINES, LINES), max_size=3), st.sampled_from(["@@", "@@ ... @@", "@@ -1,99 +1 @@"]))
def test_wrong_counts_give_what_the_right_ones_do(files, header):
    diff = "".join(
        f"{line}\n"
        for number, (old, new) in enumerate(files)
        for line in difflib.unified_diff(old, new, f"a/{number}.py", f"b/{number}.py", n=1, lineterm="")
    )
    assert added_lines(recounted(re.sub(r"(?m)^@@.*", header, diff))) == added_lines(diff)


@pytest.mark.parametrize(
    "header",
    [
        "--- a/{0}\n+++ b/{0}\n",
        "--- a/{0}\n+++ b/{0}\n@@ -1,5 +1,9 @@\n",
        "diff --git a/{0} b/{0}\n",
        "diff --git a/{0} b/{0}\nindex 1..2 100644\n--- a/{0}\n+++ b/{0}\n",
    ],
)
def test_a_file_counts_as_edited_without_a_hunks_header_or_without_its_lines(header):
    diff = f"{header.format('a.py')}+a\n{header.format('b.py')}...\n"
    assert {file.path: file.hunks for file in changed_files(recounted(diff))} == {"a.py": [["a\n"]], "b.py": [[]]}


def test_a_new_file_needs_no_more_than_its_mode_and_lines():
    assert added_lines(recounted("diff --git a/a.py b/a.py\nnew file mode 100644\n+a")) == {"a.py": ["a\n"]}


def test_what_git_says_of_whole_files_is_kept():
    diff = (
        "diff --git a/gone.py b/gone.py\ndeleted file mode 100644\n--- a/gone.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"
        "diff --git a/old.py b/new.py\nsimilarity index 100%\nrename from old.py\nrename to new.py\n"
        "diff --git a/b.py b/b.py\nnew file mode 100644\n--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+b\n"
        "\\ No newline at end of file\n"
        "diff --git a/c.png b/c.png\nindex 1111111..2222222 100644\nBinary files a/c.png and b/c.png differ\n"
    )
    assert [file.path for file in changed_files(diff)] == ["gone.py", "new.py", "b.py", "c.png"]
    assert changed_files(recounted(diff)) == changed_files(diff)
