import sys

from tests.installation import CHECKOUT, Installation

ASK = """
import gc, threadpoolctl, knowledgesite.wsgi
from django.db import connection
blas = {pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"}
print(connection.cursor().execute("PRAGMA mmap_size").fetchone()[0] > 0, blas, gc.get_freeze_count() > 0)
"""


def test_the_web_process_maps_sqlite_and_keeps_to_one_blas_thread(tmp_path):
    installation = Installation(tmp_path, program=(sys.executable, "-c"), PYTHONPATH=str(CHECKOUT), OMP_NUM_THREADS="2")
    assert installation.run(ASK).stdout == "True {1} True\n"
