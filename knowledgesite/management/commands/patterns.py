from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from feedback.categories import CATEGORIES
from knowledgesite.management import base
from knowledgesite.runtime.serving import public_address
from promotions.listing import Pattern, describe_pattern, sources_of


class Command(base.Command):
    help = "Lists a repository's patterns in rank order, dormant ones too, emerging ones last."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repository", metavar="OWNER/NAME")
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--category")

    def handle(self, *args: Any, **options: Any) -> None:
        patterns = base.known_repository(options["repository"]).patterns.current().ranked()
        if category := options["category"]:
            if category not in CATEGORIES:
                raise CommandError(f"{category!r} is not a category. Choose from {', '.join(CATEGORIES)}.")
            patterns = patterns.filter(category=category)
        site = public_address()
        listed = [
            describe_pattern(pattern, site + pattern.get_absolute_url())
            for pattern in patterns.select_related("promotion", "repository")
        ]
        if options["json"]:
            sources = sources_of(each.id for each in listed)
            self.write_json(
                each.model_dump(mode="json") | {"evidence": [source.model_dump() for source in sources[each.id]]}
                for each in listed
            )
            return
        self.write_table(
            ("ID", "PRs", "Status", "Category", "Kind", "Rule"),
            ((p.id, p.pr_count, _status(p), p.category, p.kind, _heading(p)) for p in listed),
        )


def _status(pattern: Pattern) -> str:
    return pattern.status + ", refused" * pattern.refused + ", dormant" * pattern.dormant


def _heading(pattern: Pattern) -> str:
    return f"“{pattern.rule}”" if pattern.wording == "quoted" and not pattern.broad else pattern.rule
