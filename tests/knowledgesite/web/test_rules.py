from benchmarks.page_data import fill_database
from promotions.models import Promotion


def test_rules_are_taken_together_only_when_two_have_a_baseline(admin_client):
    fill_database(1800, repositories=3)
    measured = list(Promotion.objects.exclude(impact=None)[:3])
    Promotion.objects.update(impact=None)
    shown = []
    for rule, requests in zip(measured, (9, 0, 9), strict=True):
        rule.impact |= {"baseline": {"count": requests, "total": 300}, "after": {"count": 1, "total": 100}}
        rule.save()
        page = admin_client.get("/rules/").text
        shown.append(("taken together" in page, "2 rules with a baseline" in page))
    assert shown == [(False, False), (False, False), (True, True)]
