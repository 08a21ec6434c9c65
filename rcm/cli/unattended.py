"""Running unattended: run, runs, schedule, cases, verdict and live."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from rcm.cli.options import Format, FormatOption, folder_of
from rcm.cli.output import print_object, print_rows, say
from rcm.text import counted, printable

commands = typer.Typer()

_MOST_SHOWN = 30


class Scheduler(StrEnum):
    cron = "cron"
    systemd = "systemd"
    windows = "windows"


class Verdict(StrEnum):
    confirmed = "confirmed"
    nothing_found = "nothing-found"
    deferred = "deferred"


@commands.command()
def run(context: typer.Context, form: FormatOption = Format.table) -> None:
    """Ingest what is new in inbox/KIND/, update the cases, rewrite the report and notify.

    The exit status is 3 if it finished but a feed is stale, a file was set aside or a notification
    did not go. Notifications go to the apprise addresses in the environment variable RCM_NOTIFY.

    Example: rcm -C north-plant run
    """
    from dataclasses import asdict

    from rcm.jobs.plant import open_plant
    from rcm.jobs.run import run

    result = run(open_plant(folder_of(context)))
    if form is Format.table:
        print(printable("\n".join(_run_in_words(result))))
    else:
        print_object({"status": result.status} | asdict(result), form)
    # Only problems go to standard error, so that cron mails nothing else.
    for problem in result.problems[:_MOST_SHOWN]:
        say(problem)
    if (more := len(result.problems) - _MOST_SHOWN) > 0:
        say(f"And {more:,} more; --format json lists them all.")
    raise typer.Exit(result.status)


def _run_in_words(result: Any) -> list[str]:
    lines = [] if result.files else ["Nothing is new in the inbox."]
    for file in result.files:
        if file.outcome == "ingested":
            counts = f"{file.duplicates:,} already stored, {file.rejected:,} rejected"
            lines.append(
                f"{file.file}: {counted(file.accepted, 'new row')}, {counts}. {file.reason}"
            )
        elif file.outcome == "waiting":
            lines.append(f"{file.file}: {file.reason}")
    lines += [f"{mode}: {outcome}" for mode, outcome in result.retrained.items()]
    lines += [f"Rule {rule} has decayed. {why}" for rule, why in result.decayed.items()]
    if result.rules and result.open_cases is not None:
        lines.append(f"{counted(result.open_cases, 'open case')}, {len(result.new_cases)} new.")
    elif result.rules == 0:
        lines.append("No rule is in force, so no case can open. `rcm mine` looks for rules.")
    if result.notified:
        lines.append(f"Sent {counted(result.notified, 'notification')}.")
    return [line.rstrip() for line in lines] + [str(result.report)] * bool(result.report)


@commands.command()
def runs(context: typer.Context, form: FormatOption = Format.table) -> None:
    """List the runs so far, with what each took in and what went wrong.

    Example: rcm runs --format csv
    """
    from rcm.jobs.plant import open_plant
    from rcm.jobs.run import runs

    rows = runs(open_plant(folder_of(context)))
    brief = ["number", "started", "status", "files", "accepted", "open_cases", "problems"]
    print_rows(rows.tail(_MOST_SHOWN) if form is Format.table else rows, form, brief)
    if rows.empty:
        say("No run has finished yet. Next: rcm run")
    elif form is Format.table and len(rows) > _MOST_SHOWN:
        say(f"These are the last {_MOST_SHOWN} of {len(rows):,}. For all, add --format csv.")


@commands.command()
def schedule(
    context: typer.Context,
    scheduler: Annotated[
        Scheduler | None,
        typer.Argument(
            metavar="[SCHEDULER]", help="cron, systemd or windows; default: this system's."
        ),
    ] = None,
    every: Annotated[str, typer.Option(metavar="DURATION", help="How often to run.")] = "1h",
    form: FormatOption = Format.table,
) -> None:
    """Print the cron, systemd or Task Scheduler entry for `rcm run`, and how to install it.

    Example: rcm schedule systemd --every 6h
    """
    from dataclasses import asdict

    from rcm.durations import parse_duration
    from rcm.jobs.plant import open_plant
    from rcm.jobs.schedule import schedule

    name = scheduler.value if scheduler else None
    found = schedule(open_plant(folder_of(context)), name, parse_duration(every))
    if form is not Format.table:
        print_object(asdict(found), form)
        return
    print(found.entry, flush=True)
    say(f"\n{found.install}")


@commands.command()
def cases(
    context: typer.Context,
    closed: Annotated[bool, typer.Option("--closed", help="List the closed ones too.")] = False,
    form: FormatOption = Format.table,
) -> None:
    """List the open cases with their keys and verdicts.

    Example: rcm cases --closed --format csv
    """
    from rcm.jobs.plant import open_plant
    from rcm.jobs.verdicts import cases

    rows = cases(open_plant(folder_of(context)), closed)
    hidden = ("judged",) if closed else ("judged", "closed")
    print_rows(rows, form, [name for name in rows.columns if name not in hidden])
    if rows.empty:
        say("No case has been raised." if closed else "No case is open.")


@commands.command()
def verdict(
    context: typer.Context,
    case: Annotated[
        str, typer.Argument(metavar="CASE", help="Its key, or an asset with one open case.")
    ],
    verdict: Annotated[
        Verdict, typer.Argument(metavar="VERDICT", help=f"One of {', '.join(Verdict)}.")
    ],
    note: Annotated[str, typer.Option(metavar="TEXT", help="What was found or decided.")] = "",
    form: FormatOption = Format.table,
) -> None:
    """Record what was found when a case was looked into.

    Example: rcm verdict P-116 confirmed --note "Outer race pitted"
    """
    from rcm.jobs.plant import open_plant
    from rcm.jobs.verdicts import record_verdict

    rows = record_verdict(open_plant(folder_of(context)), case, verdict.value, note)
    print_rows(rows, form, ["key", "asset", "mode", "opened", "verdict", "note"])


@commands.command()
def live(context: typer.Context, form: FormatOption = Format.table) -> None:
    """Show how each rule has done since it was learnt, and whether it has decayed.

    Example: rcm live
    """
    from rcm.jobs.live import live
    from rcm.jobs.plant import open_plant

    rows = live(open_plant(folder_of(context)))
    print_rows(rows, form, list(rows.columns.drop(["too_early", "pre_empted", "reason"])))
    for row in rows[rows["decayed"]].itertuples():
        say(f"Rule {row.rule} has decayed. {row.reason} Check its sensors, then run `rcm mine`.")
    if rows.empty:
        say("No rule is in force.")
