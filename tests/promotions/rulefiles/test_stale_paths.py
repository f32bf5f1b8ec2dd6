import pytest

from promotions.rulefiles.stale_paths import missing_paths

TREE = {"setup.py", "src/app/utils/dates.py", "web/[id]/page.tsx", "web/index.ts", ".github/labels.yml"}


@pytest.mark.parametrize(
    "glob", ["*.py", "**/*.ts", "src/**", "src/", "./src", "web/**/*.{js,tsx}", "web/[id]/*", "**/*.yml", "src/*/utils"]
)
def test_a_scope_that_matches(glob):
    assert missing_paths("", [glob], TREE) == []


@pytest.mark.parametrize("glob", ["*.ts", "lib/**", "src/*.py", "utils/**", "**/*.{go,rs}"])
def test_a_scope_that_matches_nothing(glob):
    assert missing_paths("", [glob], TREE) == [glob]


@pytest.mark.parametrize("span", ["src/old.py", "legacy/", "CHANGES.rst", "./bin/lint", "docs/**"])
def test_a_path_in_the_text_that_is_gone(span):
    assert missing_paths(f"See `{span}`, and `{span}` again.", [], TREE) == [span]


@pytest.mark.parametrize(
    "span",
    [
        *("utils/dates.py", "dates.py", "utils/", "*.tsx", "os.path", "try/except", "application/json", "//", ".rs"),
        *("/api/users/", "https://example.com/a.md", "example.com/a.md", "python old.py", "dist/app.js", "sys/types.h"),
    ],
)
def test_a_path_that_exists_or_code_that_is_no_path(span):
    assert missing_paths(f"Use `{span}`.", [], TREE) == []


def test_an_unread_tree_accuses_nothing():
    assert missing_paths("See `src/old.py`.", ["lib/**"], set()) == []
