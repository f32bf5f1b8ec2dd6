import argparse
import contextlib
import threading

from .server import StandIn


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.github_standin",
        description="Serve exports as a writable GitHub on loopback, for the token 'standin'.",
    )
    parser.add_argument("--port", type=int, default=0, help="a free one unless told")
    parser.add_argument("exports", nargs="*", metavar="OWNER/NAME=FOLDER")
    arguments = parser.parse_args()

    github = StandIn(port=arguments.port)
    try:
        for export in arguments.exports:
            name, _, folder = export.partition("=")
            if not folder:
                raise ValueError(f"{export} is not OWNER/NAME=FOLDER")
            github.load(name, folder)
        github.start()
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")

    print(github.url, flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        threading.Event().wait()
    github.stop()


if __name__ == "__main__":
    main()
