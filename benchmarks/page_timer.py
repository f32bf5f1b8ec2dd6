"""Times pages for `benchmarks.pages`, in whichever checkout PYTHONPATH names.

It fills an empty database and prints each page's query count as JSON. Then it answers each page's name on stdin with
the milliseconds of CPU that the page took. It uses only what every released checkout has.
"""

import json
import sys
import time

import django


def main(size: int) -> None:
    django.setup()
    from django.core.management import call_command
    from django.db import connection

    from benchmarks.pages import _pages, _signed_in_client, fill_database

    call_command("migrate", verbosity=0)
    fill_database(size)
    connection.close()
    import knowledgesite.wsgi  # noqa: F401  # Whatever the web process sets up applies here too.

    client = _signed_in_client()
    pages = {name: (url, queries) for name, url, queries in _pages(client)}
    print(json.dumps({name: queries for name, (_, queries) in pages.items()}), flush=True)
    for line in sys.stdin:
        url, _ = pages[line.rstrip("\n")]
        start = time.process_time()
        if (status := client.get(url).status_code) != 200:
            raise RuntimeError(f"{url} answered with status {status}.")
        print(1000 * (time.process_time() - start), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
