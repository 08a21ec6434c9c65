import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from rcm import Workspace
from rcm.cli.app import app

ROOT = Path(__file__).parents[1]
COMMANDS = typer.main.get_command(app).commands


def reference_for(name):
    text = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    return "".join(line for line in text.splitlines() if line.startswith(f"| `rcm {name}`"))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_each_command_with_exactly_its_options(name):
    flags = {flag for each in COMMANDS[name].params for flag in each.opts if flag.startswith("--")}
    assert reference_for(name)
    assert set(re.findall(r"--[a-z-]+", reference_for(name))) == flags - {"--format"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_shows_an_example_and_is_a_method(name, rcm):
    assert "Example" in rcm(name, "--help").out
    assert name in ("demo", "analyze") or inspect.isroutine(getattr(Workspace, name))


def test_the_links_between_documents_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_help_loads_no_heavy_library():
    code = "import sys, rcm.cli.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)
    assert "typer" in loaded.stdout.split()
    assert not {"numpy", "pandas", "sqlalchemy", "pydantic"} & set(loaded.stdout.split())


def test_wrong_usage_and_a_missing_workspace_have_their_own_status(rcm, tmp_path):
    assert rcm("rules", "--format", "xml").status == 2
    missing = rcm("-C", tmp_path, "rules")
    assert (missing.status, missing.out) == (1, "")
    assert "rcm init" in missing.err
