"""Precedent as real processes, with a data folder of its own and nothing from the developer's shell."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import requests

from tests.servers import wait_until

CHECKOUT = Path(__file__).resolve().parent.parent
INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR")
PASSWORD = "a long password for tests"


class Installation:
    def __init__(self, folder, *, program=(sys.executable, CHECKOUT / "manage.py"), **variables):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.home = folder / "home"
        self.program = program
        self.variables = {
            **{name: os.environ[name] for name in INHERITED if name in os.environ},
            "OMP_NUM_THREADS": "1",
            "PRECEDENT_HOME": str(self.home),
            "GITHUB_API_URL": "http://127.0.0.1:9",
            **variables,
        }
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self._started:
            process.kill()

    def run(self, *arguments, check=True):
        result = subprocess.run(
            [*self.program, *arguments], env=self.variables, cwd=self.folder, capture_output=True, text=True
        )
        assert not (check and result.returncode), result.stderr
        return result

    def start(self, name, command, **variables):
        process = Process(command, self.variables | variables, self.folder / f"{name}-{len(self._started)}.log")
        self._started.append(process)
        return process

    def serve(self, *options):
        server = self.start("serve", [*self.program, "serve", "--port", "0", *options])
        server.address = server.wait_for(r"Precedent is at (\S+)/ ")
        return server

    def logs(self):
        return "".join(f"--- {process.log.name}\n{process.output}" for process in self._started if process.output)


class Process:
    def __init__(self, command, variables, log):
        self.log = log
        with log.open("wb") as file:
            streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
            self.popen = subprocess.Popen(command, env=variables, cwd=log.parent, start_new_session=True, **streams)

    @property
    def output(self):
        return self.log.read_text()

    def wait_for(self, pattern):
        def printed():
            assert self.popen.poll() is None, f"It ended early:\n{self.output}"
            return re.search(pattern, self.output)

        return wait_until(printed, f"{pattern!r} in {self.log.name}")[1]

    def children(self):
        """Their commands, by process id."""
        return {pid: command for pid, parent, command in living_processes() if parent == self.popen.pid}

    def kill(self):
        if self.popen.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGKILL)
            self.popen.wait()


def living_processes():
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True, errors="replace")
    for line in listing.splitlines():
        pid, parent, state, *command = line.split()
        if not state.startswith("Z"):
            yield int(pid), int(parent), " ".join(command)


def first_administrator(server):
    """A session that has followed the link which `serve` printed."""
    link = server.wait_for(r"create the administrator:\n(\S+)\n")
    session = requests.Session()
    session.trust_env = False
    submit(session, link, link, username="administrator", password1=PASSWORD, password2=PASSWORD)
    return session


def submit(session, page, action, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', session.get(page).text)[1]
    response = session.post(action, {"csrfmiddlewaretoken": token, **fields})
    assert response.ok, response.text
    assert response.history, f"The form was not accepted:\n{response.text}"
    return response
