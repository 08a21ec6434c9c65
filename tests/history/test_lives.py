import pandas as pd

from rcm.history.lives import build_lives
from tests.history.logs import days, entry, history_of, read


def lives(toml="", assets="A", **rows):
    register = [{"asset": name, "in_service": -50} for name in assets.replace("?", "")]
    coverage = [read(name, 0, 100) for name in assets]
    history = history_of(toml, assets=register, coverage=coverage, **rows)
    found = build_lives(history.modes["bearing"], history.in_service)
    born = [None if pd.isna(age) else age for age in days(found["born"])]
    return list(zip(born, days(found["since"]), days(found["until"]), found["failed"], strict=True))


def test_lives_include_aged_parts_suspensions_and_assets_that_never_failed():
    assert lives(assets="AB", failures=[entry("A", 20)], maintenance=[entry("A", 70)]) == [
        (-50, 0, 20, True),
        (20, 20, 70, False),
        (70, 70, 100, False),
        (-50, 0, 100, False),
    ]


def test_a_renewal_before_observation_gives_the_age_and_no_exposure():
    renewals = [entry("A", -40), entry("A", -10)]
    assert lives(maintenance=renewals) == [(-10, 0, 100, False)]


def test_a_part_that_no_record_dates_has_no_birth():
    assert lives(assets="?", failures=[entry("?", 20)]) == [
        (None, 0, 20, True),
        (20, 20, 100, False),
    ]


def test_a_repair_that_renews_nothing_starts_no_life():
    failures = [entry("A", 20, renews=False), entry("A", 100)]
    assert lives(failures=failures) == [(-50, 0, 20, True), (-50, 20, 100, True)]


def test_left_and_right_have_their_own_lives_and_a_planned_renewal_of_neither_renews_both():
    failures = [entry("A", 20, position="left"), entry("A", 30, position="Right")]
    assert lives(assets="AB", failures=failures, maintenance=[entry("A", 90)]) == [
        *[(-50, 0, 20, True), (20, 20, 90, False), (90, 90, 100, False)],
        *[(-50, 0, 30, True), (30, 30, 90, False), (90, 90, 100, False)],
        *[(-50, 0, 100, False)] * 2,
    ]


def test_positions_particular_to_each_asset_are_not_spread_over_the_fleet():
    failures = [entry(name, 100, position=f"tag {name}") for name in "ABCDEF"]
    assert lives(assets="ABCDEF", failures=failures) == [(-50, 0, 100, True)] * 6


def test_an_excluded_failure_is_a_suspension():
    toml = '[[history.exclude]]\nasset = "A"\ntime = 2020-01-21'
    assert lives(toml, failures=[entry("A", 20)]) == [(-50, 0, 20, False), (20, 20, 100, False)]
