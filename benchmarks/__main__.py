"""Measures every speed, memory and request figure. Each benchmark runs in its own process, on a scratch database."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from benchmarks.figures import Figure, Skipped

# Each is a function that returns figures. One with a size is also run at a tenth of it.
BENCHMARKS: dict[str, tuple[str, int | None]] = {
    "import": ("histories.import_and_detect", None),
    "export": ("exports.import_memory", None),
    "sync": ("histories.sync_requests", None),
    "minilm": ("minilm.compare", None),
    "detection": ("detection.detect_and_place", 100_000),
    "memory": ("memory.at_rest", None),
    "library": ("library.searches", 10_000),
    "pages": ("pages.pages", 100_000),
    "placebo": ("replays.placebo", None),
    "identity": ("replays.identities", None),
    "checklist": ("checklist.replay", None),
}
MOST_GROWTH = 12
LEAST_SIZE = 1000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--size", type=int, metavar="N", help="comments or entries, for those that have a size")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="how often each page is asked for")
    parser.add_argument("--against", metavar="CHECKOUT", help="compare the pages or the memory with another checkout's")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark called {min(unknown)}")
    if options.against and not Path(options.against, "manage.py").is_file():
        parser.error(f"{options.against} is not a checkout of Precedent")
    if options.rounds < 1 or (options.size is not None and options.size < LEAST_SIZE):
        parser.error(f"--rounds must be 1 or more, and --size {LEAST_SIZE} or more")
    if options.child:
        _measure(options.names[0], int(options.child[0]), Path(options.child[1]), options)
        return
    misses = sum(_report(name, options) for name in options.names or BENCHMARKS)
    sys.exit(f"Targets missed: {misses}" if misses else None)


def _report(name: str, options: argparse.Namespace) -> int:
    size = BENCHMARKS[name][1] and (options.size or BENCHMARKS[name][1])
    tenth = size // 10 if size and not (name == "pages" and options.against) else 0
    print(
        f"\n{name}" + (f" ({size:,}; in brackets, a tenth of that and the growth from there)" if tenth else ""),
        flush=True,
    )
    figures = _in_child(name, size or 0, options)
    smaller = {figure.name: figure.value for figure in _in_child(name, tenth, options)} if tenth and figures else {}
    misses = 0
    for figure in figures:
        line = f"  {figure.name:<64}{_number(figure.value):>9} {figure.unit:<3}"
        is_missed = figure.limit is not None and figure.value > figure.limit
        if figure.limit is not None:
            line += f"  target {_number(figure.limit)} or less"
        if smaller.get(figure.name):
            growth = figure.value / smaller[figure.name]
            line += f"  ({_number(smaller[figure.name])}, {growth:.1f}-fold)"
            is_missed |= figure.has_growth_limit and growth > MOST_GROWTH
        print(line + "  MISSED" * is_missed, flush=True)
        misses += is_missed
    return misses


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def _in_child(name: str, size: int, options: argparse.Namespace) -> list[Figure]:
    with tempfile.TemporaryDirectory() as home:
        ours = ("PRECEDENT_", "GITHUB_", "DATABASE_URL", "REDIS_URL")
        environment = {
            key: value for key, value in os.environ.items() if key == "PRECEDENT_CORPUS" or not key.startswith(ours)
        }
        environment |= {"PRECEDENT_HOME": home, "DJANGO_SETTINGS_MODULE": "knowledgesite.settings"}
        environment["GITHUB_API_URL"] = "http://127.0.0.1:9"
        result = Path(home, "figures.json")
        command = [sys.executable, "-m", "benchmarks", name, "--child", str(size), str(result)]
        command += [f"--rounds={options.rounds}", f"--against={options.against or ''}"]
        subprocess.run(command, env=environment, check=True)
        return [Figure(**figure) for figure in json.loads(result.read_text())]


def _measure(name: str, size: int, result: Path, options: argparse.Namespace) -> None:
    import django

    django.setup()
    import_module("knowledgesite.runtime.database").prepare_database()
    module, function = BENCHMARKS[name][0].split(".")
    comparing = {"pages": [size, options.rounds, options.against], "memory": [options.against]}
    arguments = comparing.get(name, [size] if size else [])
    try:
        figures = getattr(import_module(f"benchmarks.{module}"), function)(*arguments)
    except Skipped as reason:
        print(f"  Skipped: {reason}.")
        figures = []
    result.write_text(json.dumps([asdict(figure) for figure in figures]))


if __name__ == "__main__":
    main()
