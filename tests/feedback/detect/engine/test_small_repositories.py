"""A new installation's first patterns come from a handful of comments, where word statistics say little."""

import pytest

from feedback.detect.engine import detect
from feedback.markers import MarkerRecord
from tests.builders import LOGGER, TRANSLATE, day


def groups_in(texts):
    markers = [
        MarkerRecord(
            f"inline:{number}:0",
            number,
            text,
            day(number),
            author="maintainer",
            category="style",
            path="src/app.py",
            by_writer=True,
        )
        for number, text in enumerate(texts)
    ]
    return sorted(sorted(int(member.key.split(":")[1]) for member in group.members) for group in detect(markers).groups)


@pytest.mark.parametrize("times", [3, 5, 6, 7])
def test_two_requests_by_one_reviewer_in_one_file_stay_apart_and_whole(times):
    texts = [*TRANSLATE[:times], *LOGGER[:5], "Rename `x` to `total`."]
    assert groups_in(texts) == [list(range(times)), list(range(times, times + 5))]
