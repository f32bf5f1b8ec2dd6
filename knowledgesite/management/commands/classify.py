import json
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from feedback.classify import classify_many
from knowledgesite.management import base


class Command(base.Command):
    help = 'Reads JSON Lines of {"body", "path"} on standard input, and prints a category for each.'
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        content = sys.stdin.buffer.read()
        try:
            text = content.decode(json.detect_encoding(content))
        except UnicodeDecodeError as error:
            raise CommandError(f"The input is not valid {error.encoding.upper()}, at byte {error.start}.") from error
        rows = [_row(line, number) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        for category, confidence in classify_many([body for body, _ in rows], paths=[path for _, path in rows]):
            answer = {"category": category, "confidence": round(confidence, 3)}
            self.stdout.write(json.dumps(answer) if options["json"] else f"{category}\t{confidence:.2f}")


def _row(line: str, number: int) -> tuple[str, str]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        raise CommandError(f'Line {number} is not JSON. Each line should be like {{"body": "Add a test"}}.') from None
    if not isinstance(row, dict) or "body" not in row:
        raise CommandError(f'Line {number} has no "body".')
    body, path = row["body"], row.get("path")
    if not (isinstance(body, str | None) and isinstance(path, str | None)):
        raise CommandError(f'On line {number}, "body" and "path" must be text.')
    return body or "", path or ""
