from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from feedback.categories import CATEGORIES
from knowledgesite.management import base
from promotions.listing import pattern_rows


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
        rows = pattern_rows(patterns)
        if options["json"]:
            self.write_json(rows)
            return
        self.write_table(
            ("ID", "PRs", "Status", "Category", "Rule"),
            (
                (row["id"], row["pr_count"], row["status"] + ", dormant" * row["dormant"], row["category"], row["rule"])
                for row in rows
            ),
        )
