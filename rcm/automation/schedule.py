"""The cron, systemd or Task Scheduler entry that runs a command at an interval."""

import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from rcm.automation.notify import ADDRESSES_VARIABLE
from rcm.durations import DAY, HOUR, MINUTE, write_duration
from rcm.errors import RcmError

_WEEK = 7 * DAY
_MORNING = 6  # the hour of daily and weekly runs: after the night's exports, before the day shift


@dataclass(frozen=True)
class Schedule:
    scheduler: str
    entry: str
    install: str  # what to do with the entry


def schedule_entry(scheduler: str, name: str, command: Sequence[str], every: timedelta) -> Schedule:
    """`name` names the unit or task, and holds only letters, digits and hyphens."""
    if scheduler not in _WRITERS:
        raise RcmError(f"There is no scheduler {scheduler!r}. Choose from {', '.join(_WRITERS)}.")
    if not _fits_the_clock(every):
        raise RcmError(
            f"A scheduler cannot repeat evenly every {write_duration(every)}. Give minutes that "
            "divide an hour, hours that divide a day, or a week, such as 15min, 6h, 1d or 7d."
        )
    if broken := [word for word in command if re.search(r"[\x00-\x1f]", word)]:
        raise RcmError(f"No scheduler takes a control character, as in {broken[0]!r}. Rename it.")
    return Schedule(scheduler, *_WRITERS[scheduler](name, command, every))


def _fits_the_clock(every: timedelta) -> bool:
    unit, cycle = (MINUTE, HOUR) if every < HOUR else (HOUR, DAY)
    return every == _WEEK or (every >= unit and not every % unit and not cycle % every)


def _cron(name: str, command: Sequence[str], every: timedelta) -> tuple[str, str]:
    if every < HOUR:
        when = f"*/{every // MINUTE} * * * *"
    elif every < DAY:
        when = f"0 {'*' if every == HOUR else f'*/{every // HOUR}'} * * *"
    else:
        when = f"0 {_MORNING} * * {'1' if every == _WEEK else '*'}"
    # cron ends a command at a bare %, inside quotes or not.
    words = (r"\%".join(part and shlex.quote(part) for part in word.split("%")) for word in command)
    return (
        f"{when} {' '.join(words)} >/dev/null",
        "Run `crontab -e` and add the line. For notifications, add a line "
        f"{ADDRESSES_VARIABLE}=ADDRESS above it.",
    )


def _systemd(name: str, command: Sequence[str], every: timedelta) -> tuple[str, str]:
    if every < HOUR:
        when = f"*-*-* *:00/{every // MINUTE}:00"
    elif every < DAY:
        when = f"*-*-* 00/{every // HOUR}:00:00"
    else:
        when = f"{'Mon ' if every == _WEEK else ''}*-*-* {_MORNING:02}:00:00"
    # systemd expands % everywhere, but $ only in the arguments.
    program, *arguments = (re.sub(r'[\\"]', r"\\\g<0>", w).replace("%", "%%") for w in command)
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    entry = f"""\
# ~/.config/systemd/user/{name}.service
[Unit]
Description=rcm: one unattended cycle

[Service]
Type=oneshot
EnvironmentFile=-%h/.config/{name}.env
ExecStart={" ".join(f'"{word}"' for word in words)}
SuccessExitStatus=3

# ~/.config/systemd/user/{name}.timer
[Unit]
Description=rcm: run every {write_duration(every)}

[Timer]
OnCalendar={when}
Persistent=true

[Install]
WantedBy=timers.target"""
    return entry, (
        "Save the two files where their first lines say, then run:\n"
        "  systemctl --user daemon-reload\n"
        f"  systemctl --user enable --now {name}.timer\n"
        "  loginctl enable-linger\n"
        "The last keeps it running while you are logged out. For notifications, put "
        f"{ADDRESSES_VARIABLE}=ADDRESS in ~/.config/{name}.env, readable only by you."
    )


def _windows(name: str, command: Sequence[str], every: timedelta) -> tuple[str, str]:
    if every < DAY:
        when = f"-Once -At (Get-Date) -RepetitionInterval (New-TimeSpan -Minutes {every // MINUTE})"
    else:
        when = f"{'-Weekly -DaysOfWeek Monday' if every == _WEEK else '-Daily'} -At {_MORNING}am"
    program, arguments = _powershell_text(command[:1]), _powershell_text(command[1:])
    entry = f"""\
$action = New-ScheduledTaskAction -Execute {program} -Argument {arguments}
$trigger = New-ScheduledTaskTrigger {when}
$settings = New-ScheduledTaskSettingsSet -StartWhenAvailable -AllowStartIfOnBatteries
Register-ScheduledTask -TaskName '{name}' -Action $action -Trigger $trigger -Settings $settings"""
    return entry, (
        "Paste the lines into PowerShell. To keep it running while you are logged out, open the "
        'task in Task Scheduler and choose "Run whether user is logged on or not". For '
        f"notifications, set the environment variable {ADDRESSES_VARIABLE} for your account."
    )


def _powershell_text(words: Sequence[str]) -> str:
    """A Windows command line as a literal. PowerShell takes curly quotes for straight ones."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", subprocess.list2cmdline(words)) + "'"


_WRITERS = {"cron": _cron, "systemd": _systemd, "windows": _windows}
