from dataclasses import replace
from datetime import datetime, timedelta

from rcm.report.changes import Digest, changes, follow
from tests.report.pages import page_of, with_cases

BEFORE = Digest(
    written=datetime(2025, 1, 1),
    end=datetime(2025, 1, 1),
    cases={"k1": ("P-1", "seal"), "k2": ("P-2", "seal")},
    rules={"R-1": "seal"},
    strategies={"seal": "on-condition (24 h)", "belt": "run-to-failure"},
    failures={"seal": 10, "belt": 3},
)


def test_every_kind_of_change_is_told():
    now = BEFORE.model_copy(
        update={
            "cases": {"k2": ("P-2", "seal"), "k3": ("P-3", "seal")},
            "rules": {"R-2": "seal", "R-3": "seal"},
            "strategies": {"seal": "on-condition (12 h)", "fan": "redesign"},
            "failures": {"seal": 12, "fan": 2},
        }
    )
    assert list(changes(BEFORE, now)) == [
        ("1 case opened", "P-3 (seal)"),
        ("1 case closed", "P-1 (seal)"),
        ("1 more failure", "seal +2, fan +2 and belt −3"),
        ("2 rules came into force", "seal"),
        ("1 rule withdrawn", "seal"),
        ("1 decision changed", "seal from on-condition (24 h) to on-condition (12 h)"),
        ("1 mode added", "fan"),
        ("1 mode removed", "belt"),
    ]


def test_failures_that_moved_or_went_are_not_called_new():
    def told(failures):
        return list(changes(BEFORE, BEFORE.model_copy(update={"failures": failures})))

    assert told({"seal": 9, "belt": 4}) == [("Failures sorted anew", "belt +1 and seal −1")]
    assert told({"seal": 8, "belt": 3}) == [("2 fewer failures", "seal −2")]
    assert told(BEFORE.failures) == []


def test_writing_the_same_report_again_keeps_its_news(contents):
    first = follow(None, with_cases(contents, []))
    second = follow(first.model_dump_json(), contents)
    again = follow(
        second.model_dump_json(), replace(contents, now=contents.now + timedelta(hours=1))
    )
    assert first.earlier is None
    assert second.earlier == again.earlier == first.latest


def test_the_first_screen_names_the_new_case_and_the_report_compared_with(contents):
    case = replace(contents.assessment.cases[0], asset="P-7")
    earlier = replace(with_cases(contents, []), now=datetime(2024, 12, 23))
    top = page_of(with_cases(contents, [case]), earlier).text("top")
    assert "1 case opened: P-7 (bearing) Compared with that of Mon 23 Dec 2024, 09:00." in top


def test_the_note_of_the_first_release_still_reads(contents):
    stored = (
        '{"latest": {"written": "2025-01-01T00:00:00", "end": null, "rules": {}, "strategies": {},'
        ' "cases": {"k": ["P-1", "seal"]}, "failures": {}}, "earlier": null}'
    )
    assert follow(stored, contents).earlier.cases == {"k": ("P-1", "seal")}
