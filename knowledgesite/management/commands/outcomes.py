from argparse import ArgumentParser
from typing import Any

from feedback.outcomes.listing import outcome_rows
from knowledgesite.management import base


class Command(base.Command):
    help = "Lists how each of a repository's PRs ended, with its reward."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repository", metavar="OWNER/NAME")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        repository = base.known_repository(options["repository"])
        rows = list(outcome_rows(repository.outcomes.order_by("number")))
        if rows and not rows[0]["reviews_known"]:
            self.warn(f"{repository} was imported without reviews, so the two kinds of merge cannot be told apart.")
        if options["json"]:
            self.write_json(rows)
            return
        self.write_table(("PR", "Outcome", "Reward", "Agent", "Title"), map(_cells, rows))


def _cells(row: dict[str, Any]) -> tuple[object, ...]:
    note = {"partial": ", partly reverted", "restored": ", restored"}.get(row["revert_status"], "")
    reward = "" if row["reward"] is None else row["reward"]
    return row["pr"], row["outcome"] + note, reward, row["agent"] or "", row["title"] or ""
