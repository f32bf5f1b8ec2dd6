"""Runs one drill against real processes and the stand-in, and fails unless all is as it should be."""

import argparse
import os
import signal
import sys
import time
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from tests.drills.shapes import SHAPES
from tests.github_standin.graph.schemas import github_schema, github_schema_path
from tests.github_standin.server import StandIn

DRILLS = {"faults": {}, "journey": {}, "neighbours": {"DRILL_TIMEOUT_SECONDS": "600"}}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.drills", description=__doc__)
    parser.add_argument("drill", nargs="?", choices=DRILLS, default="faults")
    parser.add_argument("--shape", choices=SHAPES, default="production")
    parser.add_argument("--approvals", type=int, default=24)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.approvals < 20:
        parser.error("--approvals must be at least 20, to leave room for every mishap.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    began = time.monotonic()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="precedent-drill-")))
        github = stack.enter_context(StandIn())
        shape = SHAPES[options.shape](stack, folder, GITHUB_API_URL=github.url, **DRILLS[options.drill])
        _join(shape.installation)
        if schema := github_schema_path():
            github_schema(schema)  # Reading it can take longer than a drill waits for an answer.
        try:
            report = import_module(f"tests.drills.{options.drill}").run(shape, github, options)
            assert not shape.ended(), f"These ended by themselves: {shape.ended()}"
        except BaseException:
            print(shape.installation.logs(), file=sys.stderr)
            raise
    print(f"{report}\nPassed in {time.monotonic() - began:.0f} s.")


def _join(installation):
    """This process becomes one more of the installation's, and decides as the dashboard would."""
    os.environ.clear()
    os.environ.update(installation.variables)
    django.setup()
    import_module("knowledgesite.runtime.database").prepare_database()


if __name__ == "__main__":
    main()
