from tests.history.logs import days, entry, history_of, order, read


def observed(toml="", **rows):
    spans = history_of(f"[modes.bearing]\n{toml}", **rows).modes["bearing"].observed
    ends = zip(days(spans["start"]), days(spans["end"]), strict=True)
    return dict(zip(spans["asset"], ends, strict=True))


def test_an_asset_is_observed_from_service_or_its_first_record_once_logging_has_begun():
    assert observed(
        assets=[
            {"asset": "new", "in_service": 20},
            {"asset": "listed"},
            {"asset": "gone", "out_of_service": -5},
            {"asset": "coming", "in_service": 200},
        ],
        coverage=[read("old", 0, 100), read("late", 40, 100), read("new", 30, 100)],
        maintenance=[entry("old", -300)],
    ) == {"late": (40, 100), "listed": (0, 100), "new": (20, 100), "old": (0, 100)}


def test_observation_ends_at_retirement_but_covers_every_failure():
    assets = [{"asset": name, "in_service": 10, "out_of_service": 50} for name in "AB"]
    failures = [entry("B", 5), entry("B", 60)]
    spans = observed(assets=assets, failures=failures, coverage=[read("C", 0, 100)])
    assert (spans["A"], spans["B"]) == ((10, 50), (5, 60))


def test_readings_that_stop_for_good_end_observation_and_late_ones_do_not():
    coverage = [read("A", 0, 100), read("late", 0, 93), read("gone", 0, 60), read("dead", 0, 96)]
    spans = observed(coverage=coverage, failures=[entry("dead", 96.5)])
    assert [spans[name][1] for name in ("late", "gone", "dead")] == [100, 60, 96.5]


def test_an_export_of_readings_that_ends_early_retires_nobody():
    spans = observed(coverage=[read("A", 0, 30), read("B", 0, 30)], failures=[entry("A", 400)])
    assert spans["B"] == (0, 400)


def test_an_asset_that_outlives_its_sensor_is_still_observed():
    spans = observed(coverage=[read("A", 0, 400), read("B", 0, 30)], failures=[entry("B", 200)])
    assert spans["B"] == (0, 400)


def test_work_orders_that_stop_for_good_end_observation_and_rare_ones_do_not():
    times = {"busy": range(0, 1001, 10), "gone": range(0, 501, 10), "rare": (0, 200, 450)}
    orders = [order(asset, t, "grease", "PM") for asset in times for t in times[asset]]
    ends = {asset: end for asset, (_, end) in observed(work_orders=orders).items()}
    assert ends == {"busy": 1000, "gone": 500, "rare": 1000}


def test_an_asset_that_has_stopped_failing_is_still_observed():
    failures = [*(entry("A", t) for t in range(0, 200, 10)), entry("B", 1000)]
    assert observed(failures=failures)["A"] == (0, 1000)
