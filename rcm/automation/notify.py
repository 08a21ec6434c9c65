"""Notifications through apprise.

An address holds passwords and tokens, so it comes from the environment and is never repeated:
messages and records name a destination by its place in the list and its kind of service.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rcm.errors import RcmError
from rcm.text import counted, printable

if TYPE_CHECKING:
    from apprise import Apprise

ADDRESSES_VARIABLE = "RCM_NOTIFY"
_MOST_MESSAGES = 10  # from one run; more notices than this go as one message


@dataclass(frozen=True)
class Notice:
    key: str  # the same for as long as it is the same news
    title: str
    body: str


@dataclass(frozen=True)
class Destination:
    name: str
    service: "Apprise | None"  # None if apprise does not understand the address


def destinations() -> list[Destination]:
    addresses = os.environ.get(ADDRESSES_VARIABLE, "").strip()
    if not addresses:
        return []
    try:
        from apprise import Apprise
    except ImportError:
        raise RcmError(
            f"{ADDRESSES_VARIABLE} is set, but apprise is not installed. "
            "Install it with: pip install 'rcm-sparccc[notify]'"
        ) from None
    found = []
    for number, address in enumerate(addresses.split(), start=1):
        service = Apprise()
        if service.add(address):
            found.append(Destination(f"address {number} ({service[0].service_name})", service))
        else:
            found.append(Destination(f"address {number}", None))
    return found


def deliver(destination: Destination, notices: Sequence[Notice], site: str) -> Iterator[list[str]]:
    """Send the notices, yielding the keys of each message once it has gone.

    The first failure ends it, so that a service that is down costs one time-out and no more.
    """
    if destination.service is None:
        raise RcmError(
            f"apprise does not understand {destination.name} in {ADDRESSES_VARIABLE}. Write each "
            "as one of its URLs, with spaces between them and %20 for a space inside one."
        )
    batches = [notices] if len(notices) > _MOST_MESSAGES else [[notice] for notice in notices]
    for batch in batches:
        title, body = batch[0].title, batch[0].body
        if len(batch) > 1:
            title = counted(len(batch), "notice")
            body = "\n\n".join(f"{notice.title}\n{notice.body}" for notice in batch)
        one_line = " ".join(printable(f"{site}: {title}").split())
        if not destination.service.notify(
            printable(body), one_line, notify_type="warning", body_format="text"
        ):
            raise RcmError(
                f"Could not notify {destination.name} in {ADDRESSES_VARIABLE}. The next run tries "
                "again; if that fails too, check the address and the network."
            )
        yield [notice.key for notice in batch]
