import pytest

from tests.history.logs import entry, history_of, order


def sorted_as(toml, *orders, **rows):
    spaced = [{**each, "time": 10 * number} for number, each in enumerate(orders)]
    found = history_of(toml, work_orders=spaced, **rows).orders
    return list(zip(found["taken_as"], found["mode"], strict=True))


def job(text, type="CM", **more):
    return order("A", 0, text, type, **more)


@pytest.mark.parametrize(
    ("text", "kind", "taken_as", "mode"),
    [
        ("Replace L/H engine", "CM", "failure-renewal", "engine"),
        ("RH ENGINE FAILURE - CHANGE OUT", "CM", "failure-renewal", "engine"),
        ("replace engine on truck 4", "CM", "failure-renewal", "engine"),
        ("Replace engine exhaust blankets", "CM", "failure-repair", "engine"),
        ("Replace bolt on engine", "CM", "failure-repair", "engine"),
        ("Engine pump bearing noisy", "CM", "failure-repair", "bearing"),
        ("engine leaking", "", "failure-repair", "engine"),
        ("engine painted", "", "other-work", ""),
        ("Inspect engine", "CM", "other-work", ""),
        ("Engine oil analysis", "PM", "other-work", ""),
        ("engine leaking", "Preventive", "other-work", ""),
        ("Changeout engine", "PM", "planned-renewal", "engine"),
        ("Replace filter", "PM", "other-work", ""),
        ("engineer's seat broken", "CM", "other-work", ""),
    ],
)
def test_guesses(text, kind, taken_as, mode):
    assert sorted_as("", job(text, kind), job("engine failed"))[0] == (taken_as, mode)


@pytest.mark.parametrize(
    ("text", "kind", "taken_as"),
    [
        ("", "corrective", "failure-renewal"),
        ("Bearing replaced", "CM", "failure-renewal"),
        ("adjusted", "CM", "failure-repair"),
        ("replace hose", "CM", "failure-repair"),
        ("", "preventive", "other-work"),
        ("vibration analysis", "PM", "other-work"),
        ("replace filter", "PM", "other-work"),
        ("replace the bearings", "PM", "planned-renewal"),
    ],
)
def test_orders_that_name_their_mode(text, kind, taken_as):
    assert sorted_as("", job(text, kind, mode="BRG"))[0][0] == taken_as


def test_a_flag_column_stands_in_for_the_type():
    flagged = [job("pump", "", columns={"Preventive": flag}) for flag in ("TRUE", "FALSE")]
    assert sorted_as("", *flagged) == [("other-work", ""), ("failure-repair", "pump")]


def test_a_mode_is_guessed_until_its_mapping_is_accepted_and_then_guesses_stay_out():
    orders = [order("A", 1, "Replace engine"), order("A", 50, "engine noisy")]
    assert history_of(work_orders=orders).modes["engine"].guessed
    toml = '[[orders.map]]\nreplaces = "engine"\ntaken_as = "failure-renewal"\nmode = "engine"'
    history = history_of(toml, work_orders=orders)
    assert not history.modes["engine"].guessed
    assert len(history.modes["engine"].failures) == 1
    assert history.work["kind"].tolist() == ["corrective engine"]


def test_nothing_is_guessed_where_there_is_a_failure_log():
    assert sorted_as("", job("pump failed"), failures=[entry("A", 90)]) == [("other-work", "")]


def test_an_override_beats_the_first_mapping_which_beats_the_rest():
    toml = """
        [[orders.map]]
        type = "zm1"
        text = ["brg", "bearing*"]
        unless = "inspect*"
        min_cost = 100
        columns = { breakdown = true }
        taken_as = "failure-renewal"
        mode = "bearing"
        [[orders.map]]
        status = "teco"
        code = "S1"
        taken_as = "failure-repair"
        [[orders.map]]
        taken_as = "ignored"
        [orders.override]
        w7 = { taken_as = "planned-renewal", mode = "seal" }
    """
    full = job("Bearings shot", "ZM1", cost=100, columns={"Breakdown": "X"}, status="REL TECO")
    spoilt = [{"cost": 99}, {"type": "ZM2"}, {"text": "inspected brg"}, {"columns": {}}]
    assert sorted_as(
        toml,
        {**full, "mode": "S1"},
        {**full, "mode": "S1", "cost": 0},
        {**full, "id": "W7"},
        *({**full, **change} for change in spoilt),
    ) == [
        ("failure-renewal", "bearing"),
        ("failure-repair", "S1"),
        ("planned-renewal", "seal"),
        *[("ignored", "")] * 4,
    ]


@pytest.mark.parametrize("status", ["CAN", "Cancelled", "CRTD DLFL"])
def test_cancelled_orders_do_not_count(status):
    toml = '[[orders.map]]\ntaken_as = "failure-repair"\nmode = "x"'
    assert sorted_as(toml, job("pump failed", status=status)) == [("ignored", "")]


def test_the_steps_of_an_order_are_no_failures_of_their_own():
    steps = [job("pump failed", columns={"ISTASK": flag}) for flag in ("0", "1")]
    assert sorted_as("", *steps) == [("failure-repair", "pump"), ("ignored", "")]


@pytest.mark.parametrize(
    "place", [{"columns": {"Ref": "see RCM-00A1B2C3D4"}}, {"id": "rcm-00a1b2c3d4"}]
)
def test_our_own_requests_are_never_failures_nor_signals(place):
    request = job("bearing failed", mode="bearing", key="k", **place)
    mapping = '[[orders.map]]\ntaken_as = "{}"'.format
    assert sorted_as("", request) == [("ignored", "")]
    assert sorted_as(mapping("failure-repair"), request) == [("ignored", "")]
    assert sorted_as(mapping("other-work"), request) == [("ignored", "")]
    assert sorted_as(mapping("failure-renewal"), request) == [("planned-renewal", "bearing")]


def test_the_engineer_s_words_are_used():
    toml = '[vocabulary]\nparts = { liner = "wear plate*" }\norders = { corrective = "ZM01" }'
    assert sorted_as(toml, job("Wear-plates", "ZM01")) == [("failure-repair", "liner")]
    assert sorted_as('[modes.rope]\nlogged_as = "câble"', job("CÂBLE cassé")) == [
        ("failure-repair", "rope")
    ]


def test_sides_named_in_the_text_are_separate_parts():
    orders = [order("A", 1, f"Replace {side} engine") for side in ("L/H", "RH")]
    failures = history_of(work_orders=orders).modes["engine"].failures
    assert failures["position"].tolist() == ["left", "right"]


def test_a_planned_renewal_counts_only_once_it_is_done():
    orders = [job("replace seal", "PM", mode="seal", status=status) for status in ("WAPPR", "COMP")]
    assert sorted_as("", *orders) == [("ignored", ""), ("planned-renewal", "seal")]
