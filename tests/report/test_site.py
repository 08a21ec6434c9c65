"""What the workspace's report says, read from the page itself."""

import re
import shlex
import tomllib
from dataclasses import replace
from datetime import timedelta

import pytest

from rcm.mining.rules import Condition, Term
from rcm.prediction.results import BlindSpot, Check, Reading
from rcm.report import words
from rcm.report.method import settings_text
from rcm.report.modes import mode_views
from rcm.report.site import LARGEST
from rcm.settings.file import parse_settings
from rcm.signals.signal import Signal
from tests.plants import END
from tests.report.pages import HOSTILE, Page, html_of, multiplied, page_of, with_cases

DAY = timedelta(days=1)
MODE = words.anchor("bearing", "mode")


@pytest.fixture(scope="module")
def page(contents):
    return page_of(contents)


def with_finding(contents, **changes):
    model = contents.models["bearing"]
    return replace(
        contents, models={"bearing": replace(model, finding=replace(model.finding, **changes))}
    )


def test_the_first_screen_gives_the_verdict_and_freshness_in_the_sites_time(contents):
    first, second = contents.assessment.cases[:2]
    cases = [replace(first, act_by=END - 3 * DAY), replace(second, act_by=END + DAY)]
    top = page_of(with_cases(contents, cases)).text("top")
    assert "Data up to Wed 1 Jan 2025, 09:00 8 h old" in top
    assert (
        "2 assets are at risk, 1 of them overdue; "
        "today’s maintenance should change for the one failure mode."
    ) in top
    assert "29 Dec 2024 3 days overdue" in top
    assert "2 Jan 2025 09:00 16 h left" in top


def test_old_data_is_called_so_and_time_left_is_counted_from_its_end(contents):
    case = replace(contents.assessment.cases[0], act_by=END + 3 * DAY)
    top = page_of(replace(with_cases(contents, [case]), now=END + 40 * DAY)).text("top")
    assert "Out of date: 40 days old" in top
    assert "When the data ended on 1 Jan 2025, 1 asset was at risk;" in top
    assert "3 days left" in top
    assert "Blind spots Nothing is known after 1 Jan 2025" in top


def test_the_record_is_said_in_a_planners_words(contents):
    backtest = replace(
        contents.models["bearing"].finding.backtest,
        failures=12,
        caught=10,
        false_alerts=6,
        asset_years=20.2,
        warnings=(DAY, *[5 * DAY] * 9),
    )
    assert (
        "Warned in time for 9 of 12 unseen failures; 6 false alerts in 20 pump-years; "
        "shortest warning 24 h, you need 2 days."
    ) in page_of(with_finding(contents, backtest=backtest)).text("top")


def test_five_cases_are_shown_by_consequence_then_time_left(contents):
    many = multiplied(contents, 3, 9, consequences=("non-operational", "safety", None))
    shown = [link for link in page_of(many).links("top") if link.startswith("#RCM-")]
    assert shown == [f"#RCM-{number}" for number in (7, 4, 1, 8, 5)]


def test_a_case_found_sound_gives_way_to_those_not_yet_checked(contents):
    judged = replace(multiplied(contents, 1, 2), verdicts={"RCM-1": ("nothing-found", "Smooth.")})
    page = page_of(judged)
    assert page.links("top")[:2] == ["#RCM-0", "#RCM-1"]
    assert "Nothing found" in page.text("top")
    assert "Your note. Smooth." in page.text("RCM-1")


@pytest.mark.parametrize(
    ("latest", "said"),
    [
        (61.234, "61.2 mm/s"),
        (48.241, "48.24 mm/s"),
        (48.239, "was 50 mm/s, now 48.2 mm/s"),
        (float("nan"), "was 50 mm/s"),
    ],
)
def test_a_reading_is_never_rounded_across_its_threshold(contents, latest, said):
    case = contents.assessment.cases[0]
    reading = case.readings[0]
    condition = replace(reading.check.condition, operator=">=", threshold=48.24)
    check = replace(reading.check, condition=condition, unit="mm/s")
    reading = replace(reading, check=check, opening=50, trend=(*reading.trend[:-1], latest))
    top = page_of(with_cases(contents, [replace(case, readings=(reading,))])).text("top")
    assert f": {said} (threshold ≥ 48.24 mm/s)" in top


def test_no_case_is_no_all_clear_while_assets_cannot_be_assessed(contents):
    spots = [BlindSpot("P-9", "bearing", ("vibration",), END - 9 * DAY)]
    page = page_of(with_cases(contents, [], spots))
    assert "No watched asset shows a warning, but 1 cannot be assessed;" in page.text("top")
    assert "1 asset without fresh readings: P-9" in page.text("top")
    assert "P-9 bearing vibration Mon 23 Dec 2024, 09:00" in page.text("quality")


def test_a_decayed_rule_is_a_blind_spot(contents):
    live = contents.live.assign(decayed=True, reason="It caught 0 of 9 failures.")
    page = page_of(replace(contents, live=live))
    assert "doing worse than when tested" in page.text("top")
    assert "It caught 0 of 9 failures." in page.text(live["rule"][0])


def test_each_rule_links_to_its_strategy_and_back_and_shows_its_evidence(contents, page):
    for rule in contents.models["bearing"].finding.rules:
        assert f"#{MODE}" in page.links(rule.id)
        assert f"#{rule.id}" in page.links(MODE)
        assert f"#{rule.id}" in page.links("worksheet")
        text = page.text(rule.id)
        assert "Supports on-condition for bearing" in text
        assert f"Rule held {rule.caught} caught {rule.false_alerts} false alert" in text
        assert f"Did not hold {rule.missed} missed {rule.quiet:,} quiet" in text
        assert f"This rule: {rule.caught} " in text
        assert f"Fisher’s exact test {words.p_value(rule.log_p)}" in text
        assert (
            f"(CCR) {words.number(rule.ccr)} Interest factor {words.number(rule.interest)}" in text
        )


def test_a_rule_too_late_for_its_strategy_names_the_one_chosen_instead(contents):
    decision = contents.decisions["bearing"]
    condition, *others = decision.options
    late = replace(condition, feasible=replace(condition.feasible, answer="no"))
    decision = replace(decision, strategy="scheduled-discard", options=(late, *others))
    page = page_of(replace(contents, decisions={"bearing": decision}))
    assert "whose strategy for now is “scheduled discard”" in page.text(decision.actions[0].rule.id)
    assert "Yes, but not enough to plan on" in page.text(MODE)


@pytest.mark.parametrize(("kind", "charts"), [("state", 1), ("category", 0)])
def test_a_state_reads_as_yes_or_no_and_the_register_gets_no_trend(contents, kind, charts):
    case = contents.assessment.cases[0]
    condition = Condition(Term("duty is standby"), "<=", 0)
    signals = (Signal(kind, "duty", DAY, "standby"),)
    check = Check(condition, signals, "duty is not standby", "duty is standby", "")
    case = replace(case, readings=(Reading(check, 0, (0.0,) * len(case.trend_times)),))
    page = page_of(with_cases(contents, [case]))
    assert "duty is not standby: yes" in page.text("top")
    assert page.text(case.key).count("This asset") == charts


def test_a_lead_is_listed_with_its_doubt_and_watches_nothing(contents):
    lead = replace(contents.models["bearing"].finding.rules[0], doubt="it rests on one asset")
    doubted = with_finding(contents, verdict="no-dependable-rule", rules=(), leads=(lead,))
    page = page_of(with_cases(doubted, []))
    assert "It rests on one asset." in page.text(lead.id)
    assert "The logs show no dependable warning of failure" in page.text("top")
    assert "No rule watches 1 mode: bearing" in page.text("top")


def test_a_mode_shows_its_path_costs_and_life(contents, page):
    decision, text = contents.decisions["bearing"], page.text(MODE)
    assert "Is on-condition feasible? Yes" in text
    assert re.search(rf"On-condition Chosen every \S+ \w+ {decision.yearly_cost:,.0f} ", text)
    assert f"Run to failure {decision.run_to_failure_cost:,.0f} " in text
    assert f"above 1 is wear {contents.lives['bearing'].weibull.beta.value:.2f}" in text
    assert "cost of failure: 18,000" in text


def test_the_page_stands_alone_with_every_link_whole(page):
    assert page.links()
    assert not page.broken_links()
    assert len(page.ids) == len(set(page.ids))
    assert not re.search(r"https?:|url\(|@import", page.html)
    assert not re.search(r"\b(nan|NaT|inf)\b", page.text())


def test_users_text_stays_text(contents, page):
    case = next(case for case in contents.assessment.cases if case.asset == HOSTILE)
    for place in (case.key, "worksheet", "top"):
        assert HOSTILE in page.text(place)
    assert not page.tags & {"img", "script"}
    assert "onerror" not in page.attributes


def test_a_modes_name_stays_one_word_in_its_command(contents):
    view = replace(mode_views(contents)[0], name="a'; $(b) c")
    assert shlex.split(view.command)[2] == "--mode=a'; $(b) c"


def test_the_settings_shown_read_back_the_same(contents):
    assert parse_settings(settings_text(contents.settings)) == contents.settings


def test_no_address_or_folder_is_shown(page, mined_folder):
    settings = parse_settings(
        '[site]\nname = "x"\ndatabase = "postgresql://me:secret@db/rcm"\n'
        '[mining]\nscheduler = "tls://secret:8786"'
    )
    assert tomllib.loads(settings_text(settings)) == {"site": {"name": "x"}}
    assert "readings.csv" in page.text("method")
    assert mined_folder.name not in page.html


def test_settings_changed_since_mining_are_named(contents, page):
    today = parse_settings(settings_text(contents.settings).replace("18000.0", "9.0"))
    was = "when modes.bearing.cost_failure was 18000.0:"
    assert was in page_of(replace(contents, settings=today)).text("method")
    assert "from files 1 to 4:" in page.text("method")


@pytest.mark.slow
def test_a_plant_in_which_all_is_at_risk_still_fits_and_says_what_is_left_out(contents):
    html = html_of(multiplied(contents, modes=50, cases=3000, rules=3, checks=3))
    assert len(html) <= LARGEST < 5_000_000
    page = Page(html)
    assert not page.broken_links()
    assert "3,000 assets are at risk" in page.text("top")
    assert re.search(r"[\d,]+ more left out", page.text("cases"))
    assert all("CCR" in page.text(f"R-{mode}-2") for mode in range(50))
