import json
import re
import shutil
import subprocess
import sys

import pytest

from rcm.automation.schedule import schedule_entry
from rcm.durations import parse_duration
from rcm.errors import RcmError

AWKWARD = ["/srv/water works", "/srv/100% O'Neill's $HOME \"x\" `id`", "/srv/back\\%slash;"]


def entry(scheduler, command=("/bin/rcm", "run"), every="1h"):
    return schedule_entry(scheduler, "rcm-site", command, parse_duration(every)).entry


@pytest.mark.parametrize(
    ("every", "cron", "calendar", "trigger"),
    [
        ("15min", "*/15 * * * *", "*-*-* *:00/15:00", "(New-TimeSpan -Minutes 15)"),
        ("1h", "0 * * * *", "*-*-* 00/1:00:00", "(New-TimeSpan -Minutes 60)"),
        ("6h", "0 */6 * * *", "*-*-* 00/6:00:00", "(New-TimeSpan -Minutes 360)"),
        ("1d", "0 6 * * *", "*-*-* 06:00:00", "-Daily -At 6am"),
        ("7d", "0 6 * * 1", "Mon *-*-* 06:00:00", "-Weekly -DaysOfWeek Monday -At 6am"),
    ],
)
def test_intervals(every, cron, calendar, trigger):
    assert entry("cron", every=every) == f"{cron} /bin/rcm run >/dev/null"
    assert f"OnCalendar={calendar}\n" in entry("systemd", every=every)
    assert f"{trigger}\n" in entry("windows", every=every)


@pytest.mark.parametrize("every", ["0h", "30s", "7min", "90min", "5h", "2d"])
def test_an_interval_that_cron_would_repeat_unevenly_is_refused(every):
    with pytest.raises(RcmError, match="such as 15min"):
        entry("cron", every=every)


def test_a_line_break_in_a_path_is_refused():
    with pytest.raises(RcmError, match="control character"):
        entry("cron", ["/bin/rcm", "/srv/a\n* * * * * b"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("folder", AWKWARD)
def test_a_cron_line_hands_the_path_over_whole(folder):
    echo = "import json, sys; json.dump(sys.argv[1:], sys.stderr)"
    command = entry("cron", [sys.executable, "-c", echo, folder]).split(" ", 5)[5]
    assert "%" not in re.sub(r"\\.", "", command)
    done = subprocess.run(command.replace(r"\%", "%"), shell=True, capture_output=True, check=True)
    assert json.loads(done.stderr) == [folder]


def test_systemd_words_are_quoted_and_escaped():
    line = r'''ExecStart="/opt/a $b/python" "/srv/100%% O'Neill's $$HOME \"x\" `id`" "a\\b"'''
    assert line in entry("systemd", ["/opt/a $b/python", AWKWARD[1], "a\\b"])


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units(tmp_path):
    program = tmp_path / "my 100% tools" / "python"
    program.parent.mkdir()
    program.touch(0o755)
    units = entry("systemd", [str(program), *AWKWARD], "15min").split("# ~/.config/systemd/user/")
    paths = []
    for name, text in (unit.split("\n", 1) for unit in units[1:]):
        paths.append(tmp_path / name)
        paths[-1].write_text(text + "\n", encoding="utf-8")
    done = subprocess.run(["systemd-analyze", "verify", *paths], capture_output=True, text=True)
    assert (done.returncode, "rcm-site" in done.stderr) == (0, False), done.stderr


def test_a_windows_task_quotes_for_both_powershell_and_the_command_line():
    command = [r"C:\Program Files\Python\python.exe", "-C", "D:\\O'Neill’s $works\\", "run"]
    assert entry("windows", command).splitlines()[0] == (
        r"""$action = New-ScheduledTaskAction -Execute '"C:\Program Files\Python\python.exe"' """
        r"""-Argument '-C "D:\O''Neill’’s $works\\" run'"""
    )
