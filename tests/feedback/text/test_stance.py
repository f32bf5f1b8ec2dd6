import pytest

from feedback.text.stance import opposes


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Use X", "Don't use X"),
        ("Use f-strings.", "Do not use f-strings."),
        ("Please use `lodash` here", "We don’t use lodash"),
        ("Use tabs instead of spaces", "Use spaces instead of tabs"),
        ("Tabs instead of spaces", "Spaces rather than tabs"),
        ("Prefer `map` over comprehensions.", "Replace `map` with comprehensions."),
        ("Add a trailing comma.", "Remove the trailing comma."),
        ("Wrap user-visible strings in tr().", "Never wrap user-visible strings in tr()."),
        ("Use mocks in tests.", "Avoid using mocks in tests."),
        ("Always use default exports", "Default exports should not be used"),
        ("Use `util.find_root`.", "`util.find_root` is deprecated."),
        ("Set `strict = true`.", "No need to set `strict = true`."),
        ("Missing semicolon", "No semicolons, please"),
        ("Keep the logging", "Drop the logging"),
        ("Why not use a dataclass?", "You shouldn't use a dataclass."),
        ("Use type hints", "Don't use type hints"),
        ("Use early returns", "Avoid early returns"),
        ("Use `any`", "Don't use `any`"),
        ("Use assert statements for checks", "Don't use assert statements for checks"),
        ("Use absolute imports, not relative imports", "Use relative imports"),
        ("Memoize the selectors", "Don't memoize the selectors"),
        ("Use the shared retry helper decorator function", "Don't use the shared retry helper decorator function"),
        ("Use default exports for components.", "Use a named export instead of `export default`."),
    ],
)
def test_opposite_requests(a, b):
    assert opposes(a, b)
    assert opposes(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Use X", "Use X"),
        ("Don't use X", "Avoid X"),
        ("Use X", "Don't use Y"),
        ("Use the logger instead of print", "Don't use print"),
        ("Use relative paths", "Don't use absolute paths"),
        ("Don't forget to add tests", "Add tests"),
        ("Don't remove the comment", "Keep the comment"),
        ("Shouldn't we use a set?", "Use a set"),
        ("Use mocks in tests", "Don't use mocks in production"),
        ("This uses a global", "Don't use a global"),
        ("Magic number", "Avoid magic numbers"),
        ("No tests for this?", "Add tests for this"),
        ("There are no tests", "Add tests"),
        ("Add a comment that says why", "Remove redundant comments"),
        ("", ""),
        ("not " * 10_000, "`" * 10_000),
    ],
    ids=lambda text: text[:30],
)
def test_requests_that_can_both_stand(a, b):
    assert not opposes(a, b)
    assert not opposes(b, a)
