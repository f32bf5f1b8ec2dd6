import subprocess
import sys

import pytest

from tests.installation import CHECKOUT
from tests.servers import PostgreSQL, Redis, installed

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("drill", "shape"),
    [("journey", "production"), ("neighbours", "production"), ("faults", "production"), ("faults", "embedded")],
)
def test_drill(drill, shape):
    if shape == "production":
        installed(PostgreSQL)
        installed(Redis)
    command = [sys.executable, "-m", "tests.drills", drill, "--shape", shape]
    result = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
