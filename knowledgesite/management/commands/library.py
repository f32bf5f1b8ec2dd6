from argparse import ArgumentParser
from dataclasses import replace
from datetime import date
from typing import Any

from django.core.management.base import CommandError

from feedback.library import search
from feedback.library.export import as_markdown
from feedback.library.listing import Row, entry_rows, full_rows
from feedback.models import Repository
from feedback.models.library import Entry, Room, Status
from knowledgesite.management import base
from promotions.guidance import DEFAULT_BUDGET, Guidance, GuidanceError, as_prompt, guidance_for, guidance_rows

FILTERS = ("room", "tag", "person", "since", "until", "status")


class Command(base.Command):
    help = "Searches the library. With --path or --pr, gives the rules and entries that apply to those files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repository", metavar="OWNER/NAME")
        parser.add_argument("query", metavar="QUERY", nargs="?", default="")
        parser.add_argument("--path", action="append", default=[], help="A file or folder. Repeat it for more.")
        parser.add_argument("--pr", type=int, metavar="N", help="The files of this PR.")
        parser.add_argument("--room", choices=[room.value for room in Room])
        parser.add_argument("--tag")
        parser.add_argument("--person", metavar="LOGIN")
        parser.add_argument("--since", type=date.fromisoformat, metavar="DATE")
        parser.add_argument("--until", type=date.fromisoformat, metavar="DATE")
        parser.add_argument("--status", choices=[status.value for status in Status], help="Captured unless told.")
        parser.add_argument("--limit", type=int, metavar="N", help="At most this many entries.")
        output = parser.add_mutually_exclusive_group()
        output.add_argument("--json", action="store_true")
        output.add_argument("--markdown", action="store_true", help="With --path or --pr, for an agent's prompt.")
        parser.add_argument("--budget", type=int, metavar="N", help=f"Of the prompt; {DEFAULT_BUDGET} characters.")

    def handle(self, *args: Any, **options: Any) -> None:
        repository = base.known_repository(options["repository"])
        is_guidance = bool(options["path"]) or options["pr"] is not None
        if options["limit"] is not None and options["limit"] < 1:
            raise CommandError("--limit must be at least 1.")
        if options["budget"] is not None and not (is_guidance and options["markdown"]):
            raise CommandError("--budget is the size of a prompt, so it needs --markdown, and --path or --pr.")
        filters = search.Filters(**{name: options[name] for name in FILTERS if options[name]})
        try:
            if is_guidance:
                self._guide(repository, filters, options)
            else:
                self._list(search.search([repository], options["query"], filters, options["limit"]), options)
        except GuidanceError as error:
            raise CommandError(str(error)) from error

    def _list(self, entries: list[Entry], options: dict[str, Any]) -> None:
        if options["markdown"]:
            self.stdout.write(as_markdown(full_rows(entries)))
        else:
            self._write_rows(entry_rows(entries), options)

    def _guide(self, repository: Repository, filters: search.Filters, options: dict[str, Any]) -> None:
        if filters.status != Status.CAPTURED:
            raise CommandError("Only captured entries apply to files, so --status cannot go with --path or --pr.")
        guidance = guidance_for(repository, options["path"], options["pr"], limit=None)
        if guidance.has_partial_paths:
            self.warn(f"Not all files of PR #{options['pr']} are known here. Add the others with --path.")
        if options["query"] or filters != search.Filters():
            guidance = _narrowed(guidance, search.matching_ids([repository], options["query"], filters))
        guidance = replace(guidance, entries=guidance.entries[: options["limit"]])
        if options["markdown"]:
            self.stdout.write(as_prompt(guidance, DEFAULT_BUDGET if options["budget"] is None else options["budget"]))
        else:
            self._write_rows(guidance_rows(guidance), options)

    def _write_rows(self, rows: list[Row], options: dict[str, Any]) -> None:
        if options["json"]:
            self.write_json(rows)
        elif rows:
            cells = ((r["id"], r["room"] or "rule", r["score"] or "", r["pr"] or "", r["title"]) for r in rows)
            self.write_table(("ID", "Room", "Score", "PR", "Title"), cells)
        else:
            self.stdout.write("Nothing found.")


def _narrowed(guidance: Guidance, ids: list[int]) -> Guidance:
    def among(entries: list[Entry]) -> list[Entry]:
        by_id = {entry.pk: entry for entry in entries}
        return [by_id[pk] for pk in ids if pk in by_id]

    return replace(guidance, entries=among(guidance.entries), nearby=among(guidance.nearby))
