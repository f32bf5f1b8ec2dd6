"""Installs the project as a user would, outside the checkout."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.builders import TRANSLATE, ask_on_github
from tests.installation import CHECKOUT, Installation, first_administrator, submit
from tests.servers import wait_until

pytestmark = pytest.mark.slow

PACKAGES = ("knowledgesite", "promotions", "feedback")
BUILD_FILES = ("pyproject.toml", "setup.py", "requirements.txt", "README.md", "LICENSE")


def pip(*arguments):
    result = subprocess.run([sys.executable, "-m", "pip", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, since a build leaves files behind that a later build would pick up."""
    copy = tmp_path_factory.mktemp("source")
    for folder in (*PACKAGES, "templates", "tests"):
        shutil.copytree(CHECKOUT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in BUILD_FILES:
        shutil.copy(CHECKOUT / name, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", "--no-deps", "--wheel-dir", folder, source)
    return next(folder.glob("precedent-*.whl"))


def files_under(source, *folders):
    return {
        file.relative_to(source).as_posix() for name in folders for file in (source / name).rglob("*") if file.is_file()
    }


def test_the_wheel_holds_every_file_of_the_product_and_no_other(source, wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    templates = {f"knowledgesite/{name}" for name in files_under(source, "templates")}
    assert packed == files_under(source, *PACKAGES) | templates


def test_the_installed_command_does_the_main_job_and_serves_styled_pages(wheel, tmp_path, github):
    environment = tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip("--python", environment / "bin" / "python", "install", "--no-compile", wheel)
    remote = github.add_repository("acme/app")
    remote.grant("maintainer", "write")
    ask_on_github(remote, TRANSLATE)
    variables = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": "standin"}

    with Installation(tmp_path, program=[environment / "bin" / "precedent"], **variables) as installed:
        installed.run("sync", "acme/app")
        pattern = json.loads(installed.run("patterns", "acme/app", "--json").stdout)[0]
        installed.run("promote", str(pattern["id"]), "--target", "agents")
        assert ["tr()" in issue.body for issue in remote.issues] == [True]

        server = installed.serve()
        session = first_administrator(server)
        page = session.get(f"{server.address}/rules/").text
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
        assert any(".css" in asset for asset in assets)
        assert {session.get(server.address + asset).status_code for asset in assets} == {200}

        submit(session, f"{server.address}/repositories/add/", f"{server.address}/repositories/sample/")
        rules = f"{server.address}/rules/?repo=sample/made-up-shop"
        wait_until(lambda: "AGENTS.md" in session.get(rules).text, "the sample's rules")
        server.popen.terminate()
        assert server.popen.wait() == 0
        assert "Traceback" not in server.output
