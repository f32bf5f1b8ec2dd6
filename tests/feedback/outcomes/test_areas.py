import pytest

from feedback.outcomes.areas import area_of


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["shop/cart/a.py", "shop/cart/deep/b.py", "shop/orders/c.py"], "shop/cart"),
        (["shop/a.py", "tests/a.py", "tests/b.py", "README.md", "setup.py"], "shop"),
        (["docs/a.md", "README.md"], "docs"),
        (["b/x.py", "a/x.py"], "a"),
        (["README.md"], "/"),
        ([""], ""),
    ],
)
def test_areas(paths, expected):
    assert area_of(paths) == expected
