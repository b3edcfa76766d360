"""The `console` and `python` blocks of the README and the task pages, run as a user would."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
TASKS = "quickstart", "quickstart.ja", "disaster", "disaster.ja", "tourism"


def run(folder, *arguments):
    command = [sys.executable, "-X", "utf8", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in TASKS)])
def test_examples_run_and_print_what_the_page_shows(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    text = (ROOT / page).read_text(encoding="utf-8")
    sessions = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL))
    assert sessions
    for command, shown in re.findall(
        r"^\$ geoloc-rs (.*)\n((?:[^$].*\n)*)", sessions, re.MULTILINE
    ):
        assert shown in run(tmp_path, "-m", "geoloc_rs", *shlex.split(command))
        for name in re.findall(r"(?:-o|--map|--report) (\S+)", command):
            assert (tmp_path / name).stat().st_size

    code = "".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    shown = re.findall(r"^print\(.*\)  # (.*)$", code, re.MULTILINE)
    assert run(tmp_path, "-c", code).splitlines() == shown


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
