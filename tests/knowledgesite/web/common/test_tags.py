import re

from django.template.loader import render_to_string

from feedback.models import Comment, Marker
from knowledgesite.web.common.tags import MOST_LINE_CHARACTERS, change


def test_each_period_has_a_bar_or_a_stub_in_its_own_place():
    bars, stubs = re.findall(r' d="(.*?)"', render_to_string("common/bars.html", {"heights": [0, 100, 16, 0]}))
    assert bars == "M1 0h.7v100h-.7zM2 0h.7v16h-.7z"
    assert stubs == "M0 0h.7v5h-.7zM3 0h.7v5h-.7z"


def test_only_a_line_of_code_that_is_too_long_is_cut():
    fits = "x" * (MOST_LINE_CHARACTERS - len("+ "))
    shown = change(Marker(comment=Comment(diff_hunk=f"@@ -0,0 +2 @@\n+{fits}\n+{fits}y"), suggestion=None))
    assert re.findall(r">(\+.*)\n", shown) == [f"+ {fits}", f"+ {fits[:-1]}…"]
