from datetime import UTC, datetime

import pytest

from rcm import RcmError
from tests.store.plants import rows


def test_one_model_is_in_force_for_a_mode_and_none_is_lost(plant):
    models = plant.store.models
    first = models.add("seal", "1", True)
    later = models.add_all({"seal": "2", "bearing": "3"})
    models.add("seal", "4", False)
    assert {mode: m.number for mode, m in models.in_force().items()} == later
    models.put_in_force(first)
    assert [(m.body, m.in_force) for m in models.all()] == [
        ("1", True),
        ("2", False),
        ("3", True),
        ("4", False),
    ]
    with pytest.raises(RcmError, match="no model 99"):
        models.put_in_force(99)


def test_models_added_together_are_stored_together_or_not_at_all(plant):
    with pytest.raises(RcmError):
        plant.store.models.add_all({"seal": "1", "bearing": None})
    assert plant.store.models.all() == []


def test_a_case_is_replaced_by_key(plant):
    opened, closed = datetime(2024, 1, 1), datetime(2024, 1, 3, 6)
    case = {"key": "a", "asset": "P1", "mode": "seal", "rule": "r", "model": 1, "body": "{}"}
    case |= {"opened": opened, "closed": None}
    plant.store.cases.put([case, case | {"key": "b", "model": None}])
    plant.store.cases.put([case | {"closed": closed}])
    plant.store.cases.put(plant.store.cases.all())
    assert rows(plant.store.cases.all(), "key", "model", "opened", "closed") == [
        ("a", 1, opened.isoformat(), closed.isoformat()),
        ("b", None, opened.isoformat(), None),
    ]


def test_verdicts_runs_notices_and_notes(plant):
    store, text = plant.store, "'); DROP TABLE note; -- 100% °"
    store.verdicts.add("a", "deferred", text)
    store.verdicts.add("a", "confirmed", "")
    assert rows(store.verdicts.all(), "verdict", "note") == [("deferred", text), ("confirmed", "")]
    store.runs.add(datetime(2024, 1, 1), datetime(2024, 1, 2, tzinfo=UTC), 3, "{}")
    assert rows(store.runs.all()) == [(1, "2024-01-01T00:00:00", "2024-01-02T00:00:00", 3, "{}")]
    for value in ("old", text):
        store.notices.mark_sent(text)
        store.notes.put(text, value)
    assert (store.notices.sent(), store.notes.get(text), store.notes.get("b")) == (
        {text},
        text,
        None,
    )
