"""The package works when it is installed away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.slow


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def installed(requirement, target):
    python("-m", "pip", "install", "--no-deps", "--no-compile", "--target", target, requirement)
    return {path.relative_to(target) for path in (target / "rcm").rglob("*")}


def test_a_wheel_and_a_git_url_install_the_same_files_and_the_demo_runs(tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
    python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, tmp_path / "clone")
    (wheel,) = tmp_path.glob("*.whl")
    from_git = installed(f"git+{(tmp_path / 'clone').as_uri()}", tmp_path / "from-git")
    assert installed(wheel, tmp_path / "from-wheel") == from_git

    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "from-wheel")}}
    assert "from-wheel" in python("-c", "import rcm; print(rcm.__file__)", **away)
    report = Path(python("-m", "rcm", "demo", **away).strip())
    assert "on-condition" in report.read_text(encoding="utf-8").lower()
