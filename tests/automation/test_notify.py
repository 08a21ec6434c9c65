import sys

import pytest

from rcm.automation.notify import Notice, deliver, destinations
from rcm.errors import RcmError


def notices(count):
    return [Notice(f"key{n}", f"title {n}", f"body {n}") for n in range(count)]


def test_each_notice_is_a_message(webhooks):
    [hook] = webhooks(1)
    assert list(deliver(destinations()[0], notices(2), "Works")) == [["key0"], ["key1"]]
    assert [(m["title"], m["message"]) for m in hook.messages] == [
        ("Works: title 0", "body 0"),
        ("Works: title 1", "body 1"),
    ]


def test_a_flood_of_notices_is_one_message(webhooks):
    [hook] = webhooks(1)
    [keys] = deliver(destinations()[0], notices(11), "Works")
    assert len(keys) == 11
    assert hook.titles == ["Works: 11 notices"]
    assert "title 10\nbody 10" in hook.messages[0]["message"]


def test_a_name_cannot_add_a_line_to_the_title(webhooks):
    [hook] = webhooks(1)
    list(deliver(destinations()[0], [Notice("k", "P-1\r\nBcc: someone", "\x1b[2J")], "Works"))
    assert hook.titles == ["Works: P-1? Bcc: someone"]
    assert hook.messages[0]["message"] == "?[2J"


def test_a_service_that_is_down_is_tried_once_and_its_address_not_repeated(webhooks, capfd):
    [hook] = webhooks(1)
    hook.down = True
    with pytest.raises(RcmError, match=r"Could not notify address 1 \(JSON\)") as refusal:
        list(deliver(destinations()[0], notices(3), "Works"))
    assert hook.attempts == 1
    assert hook.secret not in str(refusal.value) + "".join(capfd.readouterr())


def test_a_mistyped_address_is_named_by_its_place(monkeypatch, capfd):
    monkeypatch.setenv("RCM_NOTIFY", "no-such-service://hunter2")
    with pytest.raises(RcmError, match="does not understand address 1") as refusal:
        list(deliver(destinations()[0], notices(1), "Works"))
    assert "hunter2" not in str(refusal.value) + "".join(capfd.readouterr())


def test_without_apprise_the_extra_is_named_but_only_if_it_is_needed(monkeypatch, webhooks):
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert destinations() == []
    webhooks(1)
    with pytest.raises(RcmError, match=r"rcm-sparccc\[notify\]"):
        destinations()
