"""The inputs that would settle a decision, as lines for rcm.toml."""

import json
import re
from collections.abc import Iterable

from rcm.strategy.results import Need

# An example of each key's form, and what it means. The examples are no estimates.
_KEYS = {
    "consequence": (
        '"operational"',
        "or safety, environmental, non-operational, hidden-safety, hidden-economic",
    ),
    "response_time": ('"2d"', "the notice that the crew needs to plan the repair"),
    "renewal": ('"discard"', 'the part is replaced; "restoration" if it is reworked'),
    "cost_failure": ("0", "what one failure costs, with lost output"),
    "cost_planned": ("0", "what one planned repair or renewal costs"),
    "cost_inspection": ("0", "what one check or test costs"),
    "pf_interval": ('"30d"', "from the first detectable sign to the failure"),
    "detection_probability": ("0.9", "the chance that one inspection finds a defect"),
    "gives_warning": ("false", "if no inspection could see it coming"),
    "mtbf": ('"10y"', "how long one part lasts on average"),
    "useful_life": ('"3y"', "the age at which it begins to wear out"),
    "wears_out": ("false", "if age makes no difference"),
    "demand_interval": ('"10y"', "the mean time between demands on the protection"),
    "tolerable_probability": ("0.0001", "the tolerable chance of it, for one asset in a year"),
    "tolerable_unavailability": ("0.01", "the tolerable share of time for it to be failed"),
}


def needs_for(keys: Iterable[str]) -> tuple[Need, ...]:
    wanted = set(keys)
    return tuple(
        Need(key, f"{key} = {example}", why)
        for key, (example, why) in _KEYS.items()
        if key in wanted
    )


def paste_for(mode: str, needs: tuple[Need, ...], has_table: bool) -> str:
    """Each line is commented out, so that an example never passes for the engineer's figure."""
    if not needs:
        return ""
    name = mode if re.fullmatch(r"[A-Za-z0-9_-]+", mode) else json.dumps(mode, ensure_ascii=False)
    header = f"# Add to [modes.{name}]:" if has_table else f"[modes.{name}]"
    width = max(len(need.line) for need in needs)
    return "\n".join([header, *(f"# {need.line:<{width}}  # {need.why}" for need in needs)])
