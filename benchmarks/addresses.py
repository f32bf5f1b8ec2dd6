"""Every address that may be a page. They are found from the routes, so a new page needs no listing."""

from collections.abc import Iterable, Iterator

from django.urls import URLPattern, URLResolver, get_resolver

from feedback.models import Pattern, Repository
from feedback.models.library import Entry
from knowledgesite.web.common.navigation import PAGES
from promotions.states import State

NOT_PAGES = ("api/", "healthz", "metrics")
# The choices that a page offers besides its defaults. "session" is in most made-up comments and "zebra" in none.
VARIANTS = {
    "": ("all=1", "wall=1"),
    "overview/feedback/": ("period=30", "period=365", "period=all"),
    "inbox/": ("q=session", "view=emerging", "category=testing", "sort=recent"),
    "promotions/": ("group=attention", "q=session"),
    "rules/": ("view=ended",),
    "library/": ("q=validate+the+session", "status=offered", "sort=new", "person=reviewer-3", "path=src/query"),
    "outcomes/": ("outcome=reverted", "days=90", "agent=Copilot", "category=testing", "periods=table&areas=all"),
    "feedback/": (
        *("q=session", "q=zebra", "q=escape+upload+timeout", "pattern=yes", "pattern=no", "category=testing"),
        *("kind=inline", "kind=review", "author=reviewer-3", "provider=human", "path=src/query", "number=3"),
        *("path=src/query/index_1", "path=src", "view=passed-over", "view=passed-over&q=zebra"),
        *("view=passed-over&path=src", "page=100"),
    ),
    "accounts/audit-log/": ("q=session",),
}


def candidates() -> Iterator[tuple[str, str, bool]]:
    """A name and an address for whatever may be a page, and whether it must be one."""
    largest = Repository.objects.earliest("pk")
    subjects = _subjects(largest)
    main_pages = {name for name, *_ in PAGES}
    for route, route_name in _routes(get_resolver().url_patterns):
        if route.startswith(NOT_PAGES):
            continue
        if "<" not in route:
            for query in ("", *VARIANTS.get(route, ())):
                name = f"/{route}?{query}".rstrip("?")
                is_main = route_name in main_pages
                yield name, name, is_main
                if is_main or route in VARIANTS or route.startswith(("overview/", "library/", "outcomes/")):
                    yield f"{name} (one repository)", f"{name}{'&' if query else '?'}repo={largest}", is_main
        elif route.count("<") == 1 and "<int:pk>" in route:
            for label, pk in subjects.get(route.split("/")[0], {}).items():
                yield f"/{route.replace('int:pk', label)}", f"/{route.replace('<int:pk>', str(pk))}", False


def _subjects(largest: Repository) -> dict[str, dict[str, int]]:
    """What the routes under each first segment are about."""
    patterns = Pattern.objects.filter(repository=largest).order_by("-evidence_count", "pk")
    return {
        "patterns": {
            "undecided": patterns.filter(promotion=None)[0].pk,
            "landed": patterns.filter(promotion__state=State.LANDED)[0].pk,
        },
        "rules": {"written": largest.written_rules.earliest("pk").pk},
        "library": {"entry": Entry.objects.filter(repository=largest).earliest("pk").pk},
        "repositories": {"repository": largest.pk},
        "accounts": {"repository": largest.pk},
    }


def _routes(patterns: Iterable[URLPattern | URLResolver], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from _routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern), each.name
