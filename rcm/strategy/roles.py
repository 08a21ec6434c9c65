"""The action that each role of a rule leads to."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rcm.prediction.results import Role
    from rcm.strategy.results import Strategy

_ACTIONS: dict["Role", tuple["Strategy | None", str]] = {
    "symptom": (
        "on-condition",
        "This is a sign of a failure under way: watch for it, and inspect when it shows.",
    ),
    "stressor": (
        "redesign",
        "These conditions bring failures on: set an operating limit that avoids them, or make a "
        "one-time change so that they are withstood.",
    ),
    "age": (
        "scheduled-discard",
        "Failures come with age or use: consider renewing the part before it gets this far.",
    ),
    "context": (
        None,
        "This says where failures gather, not when: look for what is different there.",
    ),
}


def action_for(role: "Role") -> tuple["Strategy | None", str]:
    """The strategy that a rule of this role can support, if any, and what to do about it."""
    return _ACTIONS[role]
