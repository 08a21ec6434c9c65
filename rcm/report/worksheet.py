"""The RCM worksheet as a workbook: the engineer's answers to edit, beside the decisions."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, get_args

from rcm.durations import DAY
from rcm.history.results import Mode
from rcm.settings.modes import Consequence, ModeSettings, Task
from rcm.strategy.results import Decision

CellKind = Literal["text", "word", "duration", "number", "flag", "list", "scope"]


@dataclass(frozen=True)
class Column:
    """A column that is read back into rcm.toml."""

    key: str  # in a [modes.*] table; one within `current_task` is dotted
    heading: str
    kind: CellKind
    hint: str
    choices: tuple[str, ...] = ()


_CONSEQUENCES, _TASKS, _RENEWALS = get_args(Consequence), get_args(Task), ("discard", "restoration")
MODE_HEADING = "Failure mode"
_ANALYSIS = (
    Column("applies_to", "Applies to", "scope", "Such as: type = pump; duty = critical | standby"),
    Column("function", "Function", "text", "What the asset must do, and how well"),
    Column("effect", "Effect", "text", "What happens when it fails in this way"),
    Column("consequence", "Consequence", "word", "The first that applies", _CONSEQUENCES),
)
_INPUTS = (
    Column("current_task.strategy", "Current strategy", "word", "What is done today", _TASKS),
    Column("current_task.interval", "Current interval", "duration", "How often it is done today"),
    Column("current_task.statutory", "Statutory", "flag", "Whether the law requires that task"),
    Column("response_time", "Response time", "duration", "The notice that the crew needs"),
    Column("renewal", "Renewal", "word", "Whether the part is replaced or reworked", _RENEWALS),
    Column("cost_failure", "Cost of failure", "number", "Repair and lost output"),
    Column("cost_planned", "Cost of planned work", "number", "The same renewal, planned"),
    Column("cost_inspection", "Cost of inspection", "number", "Checking one alert, or one test"),
    Column("cost_monitoring", "Cost of monitoring", "number", "For one asset, a year"),
    Column("task", "What to check", "text", "Your own wording of the check or test"),
    Column("horizon", "Horizon", "duration", "How far ahead to predict"),
    Column("step", "Snapshot step", "duration", "How often the rules are evaluated"),
    Column("gives_warning", "Gives warning", "flag", "Whether any technique sees it coming"),
    Column("pf_interval", "P-F interval", "duration", "From a detectable defect to failure"),
    Column("detection_probability", "Detection probability", "number", "In one inspection, 0 to 1"),
    Column("check_interval", "Check interval", "duration", "How often the condition is looked at"),
    Column("data_delay", "Data delay", "duration", "From a reading to its being ingested"),
    Column("mtbf", "MTBF", "duration", "Your own figure, for where the logs are too thin"),
    Column("wears_out", "Wears out", "flag", "Whether failure grows likelier with age"),
    Column("useful_life", "Useful life", "duration", "The age at which wear-out sets in"),
    Column("age_meter", "Age meter", "text", "A sensor that counts use, such as running hours"),
    Column("testable", "Testable", "flag", "Whether a test shows that it still works"),
    Column("demand_interval", "Demand interval", "duration", "Between calls on the protection"),
    Column("tolerable_probability", "Tolerable probability", "number", "In a year, 0 to 1"),
    Column("tolerable_unavailability", "Tolerable unavailability", "number", "Of the time, 0 to 1"),
    Column("logged_as", "Logged as", "list", "Its names in the logs, such as: BRG; bearing"),
    Column("alarms", "Site alarms", "list", "Such as: vibration >= 7.1; E42"),
)
COLUMNS = (*_ANALYSIS, *_INPUTS)
# Headings, with their widths, of what is worked out and so not read back.
RESULTS = {
    "Failures logged": 10,
    "Rules in force": 44,
    "Recommended strategy": 22,
    "Recommended task": 50,
    "Recommended interval (days)": 15,
    "Change from today": 36,
    "Reasons": 70,
    "Inputs needed": 26,
}
_WIDTHS = {"text": 32, "word": 22, "list": 20, "scope": 18}
_GUIDE = (
    "The white cells are yours. The grey ones are worked out from the logs and are not read back.",
    "Add a row for a failure mode that is missing.",
    "Write a duration with its unit: 6h, 7d, 3 months.",
    "A blank cell leaves rcm.toml as it is. To remove a value or a mode, edit rcm.toml.",
    "To see what would change: rcm worksheet FILE. To change it: rcm worksheet FILE --write.",
    "This is RCM-style decision support: a draft for review.",
)


def values_of(settings: ModeSettings) -> dict[str, Any]:
    """By each column's key, the setting as rcm.toml would hold it; None if it is not set."""
    given = settings.model_dump(mode="json", exclude_defaults=True)
    given |= {f"current_task.{key}": v for key, v in given.get("current_task", {}).items()}
    return {column.key: given.get(column.key) for column in COLUMNS}


def cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        choices = {k: v if isinstance(v, list) else [v] for k, v in value.items()}
        return "; ".join(f"{k} = {' | '.join(map(cell_text, v))}" for k, v in choices.items())
    return "; ".join(value) if isinstance(value, list) else str(value)


def worksheet_book(modes: Mapping[str, Mode], decisions: Mapping[str, Decision]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Worksheet")
        _lay_out(book, sheet, len(modes))
        for row, (name, mode) in enumerate(modes.items(), start=1):
            cells = [name, *values_of(mode.settings).values()]
            cells[1 + len(_ANALYSIS) : 1 + len(_ANALYSIS)] = _results(mode, decisions[name])
            for place, value in enumerate(cells):
                if type(value) in (int, float):
                    sheet.write_number(row, place, value)
                elif value is not None:
                    # Never `write`, which would take a text for a formula or a link.
                    sheet.write_string(row, place, cell_text(value))
        guide = book.add_worksheet("How to use")
        guide.set_column(0, 0, 100)
        guide.write_column(0, 0, _GUIDE)
    return content.getvalue()


def _results(mode: Mode, decision: Decision) -> list[Any]:
    rules = [f"{each.rule.id}: {each.rule.text}" for each in decision.actions if each.in_force]
    return [
        len(mode.failures),
        "\n".join(rules),
        decision.strategy + " (provisional)" * decision.provisional,
        decision.task,
        _days(decision.interval),
        f"{decision.change.capitalize()}. {decision.change_reason}" if decision.change else None,
        " ".join(decision.reasons),
        ", ".join(_heading_of(need.key) for need in decision.needs),
    ]


def _days(interval: timedelta | None) -> float | None:
    return round(interval / DAY, 2) if interval else None


def _heading_of(key: str) -> str:
    return next((column.heading for column in COLUMNS if column.key.startswith(key)), key)


def _lay_out(book: Any, sheet: Any, rows: int) -> None:
    cell = {"text_wrap": True, "valign": "top"}
    # Formatted as text, or Excel turns 1-2 into a date and "- leak" into a formula as it is typed.
    text, number = book.add_format(cell | {"num_format": "@"}), book.add_format(cell)
    result = book.add_format(cell | {"bg_color": "#EEEEEE", "border": 1, "border_color": "#D0D0D0"})
    heading = book.add_format(cell | {"bold": True, "font_color": "white", "bg_color": "#1F3A5F"})
    mode = Column("", MODE_HEADING, "word", "Its name, as in the failure log")
    columns: list[Column | str] = [mode, *_ANALYSIS, *RESULTS, *_INPUTS]
    for place, column in enumerate(columns):
        if isinstance(column, str):
            sheet.write_string(0, place, column, heading)
            sheet.set_column(place, place, RESULTS[column], result)
            continue
        sheet.write_string(0, place, column.heading, heading)
        form = number if column.kind == "number" else text
        sheet.set_column(place, place, _WIDTHS.get(column.kind, 14), form)
        choices = ("yes", "no") if column.kind == "flag" else column.choices
        rule = {"validate": "list", "source": list(choices)} if choices else {"validate": "any"}
        sheet.data_validation(1, place, rows + 500, place, rule | {"input_message": column.hint})
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, rows, len(columns) - 1)
    sheet.set_landscape()
    sheet.set_paper(8)  # A3
    sheet.repeat_rows(0)
    sheet.print_area(0, 0, rows, len(_ANALYSIS) + len(RESULTS))
    sheet.fit_to_pages(1, 0)
