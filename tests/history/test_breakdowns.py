import pytest

from tests.history.logs import days, entry, history_of, order

MAPPED = '[[orders.map]]\ntext = "failed"\ntaken_as = "failure-renewal"\nmode = "bearing"\n'


def bearing(toml="", **rows):
    return history_of(toml, **rows).modes["bearing"]


def renewals(mode):
    return list(zip(days(mode.renewals["time"]), mode.renewals["planned"], strict=True))


@pytest.mark.parametrize(
    "repair",
    [
        entry("A", 10.5),
        entry("A", 13),
        entry("A", 10, date_only=True),
        entry("A", 11, position="L"),
    ],
)
def test_a_failure_and_its_repair_entry_are_one_renewal_at_the_logged_time(repair):
    mode = bearing(failures=[entry("A", 10.5)], maintenance=[repair, entry("A", 30)])
    assert days(mode.failures["time"]) == [10.5]
    assert renewals(mode) == [(10.5, False), (30, True)]


def test_a_failure_has_one_repair_entry_and_may_wait_for_it_while_down():
    mode = bearing(
        failures=[entry("A", 10, downtime=240)], maintenance=[entry("A", 21), entry("A", 22)]
    )
    assert renewals(mode) == [(10, False), (22, True)]
    mode = bearing(failures=[entry("A", 10)], maintenance=[entry("A", 10), entry("A", 11)])
    assert renewals(mode) == [(10, False), (11, True)]


def test_a_renewal_just_before_a_failure_is_not_its_repair():
    mode = bearing(failures=[entry("A", 10)], maintenance=[entry("A", 9.9)])
    assert renewals(mode) == [(9.9, True), (10, False)]


def test_a_patch_renews_nothing_until_the_new_part_goes_in():
    patched = [entry("A", 10, renews=False)]
    assert renewals(bearing(failures=patched)) == []
    assert renewals(bearing(failures=patched, maintenance=[entry("A", 12)])) == [(12, False)]


def test_only_true_repeats_in_the_failure_log_merge():
    times = [entry("A", 1), entry("A", 1, "Bearing"), entry("A", 1.1), entry("B", 1)]
    during = [entry("A", 5, downtime=24), entry("A", 5.5, downtime=24)]
    dated = [entry("A", 9, date_only=True), entry("A", 9.5)]
    sides = [entry("A", 20, position="L"), entry("A", 20, position="R")]
    failures = bearing(failures=times + during + dated + sides).failures
    assert days(failures["time"]) == [1, 1.1, 5, 9.5, 20, 20, 1]
    assert failures["downtime"][2] == pytest.approx(36)


def test_several_orders_for_one_breakdown_are_one_failure_with_their_costs():
    orders = [order("A", t, "failed", cost=100) for t in (10, 10.5, 11.9, 12.5)]
    history = history_of(MAPPED, work_orders=orders)
    failures = history.modes["bearing"].failures
    assert (days(failures["time"]), failures["cost"].tolist()) == ([10, 12.5], [300, 100])
    assert history.orders["same_job_as"].tolist() == ["", "0", "0", ""]
    closer = f'{MAPPED}[history]\nsame_breakdown = "1h"'
    assert len(bearing(closer, work_orders=orders).failures) == 4


def test_the_failure_log_keeps_its_time_against_an_order_for_the_same_breakdown():
    orders = [order("A", 10, "failed", date_only=True, cost=70)]
    mode = bearing(MAPPED, failures=[entry("A", 10.6)], work_orders=orders)
    assert (days(mode.failures["time"]), mode.failures["cost"].tolist()) == ([10.6], [70])


def test_a_row_exported_twice_with_no_number_is_paid_for_once():
    orders = [order("A", 10, "failed", cost=70)] * 2
    assert bearing(MAPPED, work_orders=orders).failures["cost"].tolist() == [70]
