"""Telling people of new cases, stale feeds and decayed rules: once at each address."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rcm.automation.feeds import StaleFeed
from rcm.automation.notify import Notice, deliver, destinations
from rcm.errors import RcmError
from rcm.history.results import History
from rcm.jobs.export import requests_for
from rcm.jobs.plant import Plant
from rcm.prediction.results import Case

_OUTAGES = "outages"  # the note that holds, for each feed that is stale, its notice's key


@dataclass(frozen=True)
class Delivery:
    sent: int = 0  # notices, at all addresses together
    failures: tuple[str, ...] = ()


def notify(
    plant: Plant,
    history: History,
    cases: Sequence[Case],
    stale: Sequence[StaleFeed],
    decayed: Mapping[str, str],
) -> Delivery:
    """A notice counts as sent once it has gone, so one that fails goes with the next run."""
    others = _feed_notices(plant, stale)
    others += [
        Notice(f"decay {rule}", f"rule {rule} has decayed", why) for rule, why in decayed.items()
    ]
    try:
        addresses = destinations()
    except RcmError as error:
        return Delivery(failures=(str(error),))
    done = plant.store.notices.sent()
    untold = [
        case for case in cases if any(f"{case.key} to {a.name}" not in done for a in addresses)
    ]
    notices = _case_notices(plant, history, untold) + others
    sent, failures, site = 0, [], plant.settings.site.name or plant.folder.name
    for address in addresses:
        due = [notice for notice in notices if f"{notice.key} to {address.name}" not in done]
        try:
            for keys in deliver(address, due, site):
                for key in keys:
                    plant.store.notices.mark_sent(f"{key} to {address.name}")
                sent += len(keys)
        except RcmError as error:
            failures.append(str(error))
    return Delivery(sent, tuple(failures))


def _case_notices(plant: Plant, history: History, cases: Sequence[Case]) -> list[Notice]:
    requests = requests_for(plant, history, cases).to_dict("records") if cases else []
    return [
        Notice(
            request["key"],
            f"{request['asset']} is at risk of {request['mode']} failure",
            f"Act by {request['due']}. {request['task']}\n{request['evidence']}\n"
            f"Case {request['key']}, rule {request['rule']}.",
        )
        for request in requests
    ]


def _feed_notices(plant: Plant, stale: Sequence[StaleFeed]) -> list[Notice]:
    """An outage is one piece of news until the feed is fresh again, even as it catches up."""
    known = json.loads(plant.store.notes.get(_OUTAGES) or "{}")
    keys = {f.name: known.get(f.name, f"{f.name} stale from {f.last.isoformat()}") for f in stale}
    if keys != known:
        plant.store.notes.put(_OUTAGES, json.dumps(keys))
    return [Notice(keys[feed.name], f"the {feed.name} are stale", feed.message) for feed in stale]
