"""Progress on standard error, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.status import Status

_spinner: ContextVar["Status | None"] = ContextVar("spinner", default=None)


@contextmanager
def progress(label: str) -> Iterator[Callable[[str], None]]:
    """Show a spinner beside `label`; the function yielded replaces the label.

    A step within another borrows that one's spinner.
    """
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    with ExitStack() as stack:
        if status := _spinner.get():
            stack.callback(status.update, status.status)
            status.update(Text(label))
        else:
            status = stack.enter_context(Console(stderr=True).status(Text(label)))
            stack.callback(_spinner.reset, _spinner.set(status))
        yield lambda text: status.update(Text(text))
