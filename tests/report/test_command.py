"""`rcm report`, from the command line, in workspaces at every stage."""

import shlex
from pathlib import Path

import pytest

from rcm.report.words import anchor
from tests.report.pages import Page


@pytest.fixture
def reported(rcm):
    def run(folder, *options):
        outcome = rcm("-C", folder, "report", *options)
        assert outcome.status == 0, outcome.err
        page = Page(Path(outcome.out.strip()).read_bytes())
        assert not page.broken_links()
        return page

    return run


@pytest.fixture
def loaded(rcm, tmp_path):
    def make(settings="", **logs):
        (tmp_path / "rcm.toml").write_text(settings, encoding="utf-8")
        assert rcm("init", tmp_path).status == 0
        for kind, lines in logs.items():
            (tmp_path / f"{kind}.csv").write_text("\n".join(lines), encoding="utf-8")
            outcome = rcm(
                "-C", tmp_path, "ingest", kind.replace("_", "-"), tmp_path / f"{kind}.csv"
            )
            assert outcome.status == 0, outcome.err
        return tmp_path

    return make


def test_an_empty_workspace_says_where_to_begin(loaded, reported):
    folder = loaded()
    top = reported(folder).text("top")
    assert "No logs have been loaded yet" in top
    assert "rcm ingest failures FILE" in top
    assert (folder / "reports" / "report.html").is_file()


def test_a_worksheet_with_no_logs_still_gets_its_decisions(loaded, reported):
    settings = '[modes.valve]\nconsequence = "hidden-safety"\nmtbf = "10y"\n'
    page = reported(loaded(settings + "tolerable_unavailability = 0.02"))
    assert "No failures are logged yet" in page.text("top")
    assert "Failure-finding" in page.text("worksheet")


def test_readings_without_failures_show_their_gaps_and_rejected_rows(loaded, reported):
    rows = [f"P-1,2024-03-{day:02},{'Bad' if day == 5 else day}" for day in range(1, 11)]
    page = reported(loaded(readings=["asset,time,flow", *rows, "P-1,never,3"]))
    assert "No failures are logged yet" in page.text("top")
    assert "flow 1 9 24 h 90% “Bad” (1)" in page.text("quality")
    assert "readings.csv 1 of 11 Line 12:" in page.text("quality")


def test_failures_alone_give_a_pareto_a_bad_actor_and_the_inputs_needed(loaded, reported):
    rows = [f"P-1,2023-{month:02}-{month + 3:02},seal" for month in range(1, 13)]
    rows += [f"P-{number},2023-01-01,belt" for number in range(2, 7)]
    assets = ["asset", *(f"P-{number}" for number in range(1, 7))]
    page = reported(loaded(assets=assets, failures=["asset,time,mode", *rows]))
    assert "have not yet been searched for warnings" in page.text("top")
    assert "seal 12 71% 71% belt 5 29% 100%" in page.text("pareto")
    assert "P-1 seal 12 2 Bad actor" in page.text("pareto")
    assert "Consequence" in page.text("inputs")
    assert "[modes.seal]" in page.text("inputs")


def test_modes_guessed_from_work_orders_are_told_once(loaded, reported):
    parts = ("hose", "belt", "seal")
    rows = [f"A,2023-0{n + 1}-15,replace failed {part},PM01" for n, part in enumerate(parts)]
    page = reported(loaded(work_orders=["asset,time,text,type", *rows]))
    assert "The failures of 3 modes are only guessed" in page.text("top")
    assert "3 modes with the same open questions" in page.text("modes")
    assert page.text("modes").count("Path through the decision diagram") == 1


@pytest.mark.slow
def test_real_work_orders_alone_give_a_useful_report(rcm, loaded, reported, public_data):
    folder, orders = loaded(), public_data / "exports" / "excavators.csv"
    assert rcm("-C", folder, "ingest", "work-orders", orders).status == 0
    page = reported(folder)
    assert "Where the trouble is" in page.text("top")
    assert "Bad actor" in page.text("pareto")
    assert "Line 3454" in page.text("quality")


def test_one_failed_fit_leaves_its_rules_its_cases_and_the_other_modes(
    workspace, reported, monkeypatch, contents
):
    from rcm.jobs import life

    def analyse(mode, *others, real=life.analyse_life):
        if mode.name == "bearing":
            raise OverflowError("out of range")
        return real(mode, *others)

    monkeypatch.setattr(life, "analyse_life", analyse)
    with (workspace / "rcm.toml").open("a", encoding="utf-8") as file:
        file.write('\n[modes.seal]\nconsequence = "operational"\n')
    page = reported(workspace)
    assert "1 mode could not be analysed: bearing" in page.text("top")
    assert "no strategy: out of range" in page.text(anchor("bearing", "mode"))
    assert "Path through the decision diagram" in page.text(anchor("seal", "mode"))
    case = contents.assessment.cases[0]
    assert {case.key, case.rule} <= set(page.ids)


def test_a_failure_closes_its_case_and_the_next_report_says_so(rcm, workspace, reported, contents):
    assert "no earlier report" in reported(workspace).text("top")
    case, file = contents.assessment.cases[0], workspace / "new.csv"
    quoted = case.asset.replace('"', '""')
    file.write_text(f'asset,time,mode\n"{quoted}",2024-12-31T23:00Z,bearing', encoding="utf-8")
    assert rcm("-C", workspace, "ingest", "failures", file).status == 0
    page = reported(workspace)
    assert "1 case closed" in page.text("top")
    assert "1 more failure: bearing +1" in page.text("top")
    assert case.key not in page.ids


@pytest.mark.slow
def test_the_command_shown_learns_the_same_rules(rcm, workspace, reported):
    method = reported(workspace).text("method")
    command = shlex.split(method[method.index("rcm mine") :].partition("Z ")[0] + "Z")
    before = rcm("-C", workspace, "rules", "--format", "json").json()
    assert rcm("-C", workspace, *command[1:]).status == 0
    assert rcm("-C", workspace, "rules", "--format", "json").json() == before


@pytest.mark.slow
def test_the_last_comparison_of_learners_is_included(rcm, workspace, reported):
    assert "learners" not in reported(workspace).ids
    assert rcm("-C", workspace, "compare", "--learner", "1r").status == 0
    assert "Would another learner do better?" in reported(workspace).text("learners")


def test_the_output_goes_where_it_is_asked_but_not_over_other_kinds_of_file(rcm, loaded):
    folder = loaded("# mine")
    wanted = folder / "new" / "monday.html"
    assert rcm("-C", folder, "report", "--output", wanted, "--format", "json").json() == {
        "report": str(wanted.resolve())
    }
    assert wanted.read_text(encoding="utf-8").startswith("<!DOCTYPE html>")
    refused = rcm("-C", folder, "report", "--output", folder / "rcm.toml")
    assert (refused.status, "ends in .html" in refused.err) == (1, True)
    assert (folder / "rcm.toml").read_text(encoding="utf-8") == "# mine"
