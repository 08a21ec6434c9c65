"""Finding the asset in a file's name, or the asset and sensor in a historian's tag."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from rcm.errors import RcmError
from rcm.ingest.cells import tidy
from rcm.ingest.formats import open_sheet
from rcm.ingest.options import ReadOptions
from rcm.ingest.vocabulary import name_key, role_names

# The asset and sensor that a tag stands for; None if it is not known.
Tags = Callable[[str], tuple[str, str] | None]
_PARTS = {"{asset}": "(?P<asset>.+?)", "{sensor}": "(?P<sensor>.+?)", "*": ".*?"}


def _compile(pattern: str, option: str) -> re.Pattern[str]:
    if pattern.count("{asset}") != 1 or pattern.count("{sensor}") > 1:
        raise RcmError(f"{option} must hold {{asset}} once, as in '{{asset}}_*', not {pattern!r}.")
    parts = re.split(r"(\{asset\}|\{sensor\}|\*)", pattern)
    return re.compile("".join(_PARTS.get(part) or re.escape(part) for part in parts), re.IGNORECASE)


def asset_in_name(path: Path, pattern: str) -> str:
    """The pattern is tried on the name without its endings, then with them."""
    compiled, unpacked = _compile(pattern, "--asset-from-name"), path.name.removesuffix(".gz")
    for name in (Path(unpacked).stem, unpacked, path.name):
        if (match := compiled.fullmatch(name)) and tidy(match["asset"]):
            return tidy(match["asset"])
    raise RcmError(f"The name of {path} does not fit {pattern!r}. Correct --asset-from-name.")


def tag_reader(options: ReadOptions) -> Tags | None:
    """The map is asked first, and the pattern about any tag that it lacks."""
    if not options.tag_map and not options.tag_pattern:
        return None
    mapped = _tag_map(Path(options.tag_map)) if options.tag_map else {}
    pattern = _compile(options.tag_pattern, "--tag-pattern") if options.tag_pattern else None

    @cache
    def read(tag: str) -> tuple[str, str] | None:
        if tag.casefold() in mapped or not pattern or not (match := pattern.fullmatch(tag)):
            return mapped.get(tag.casefold())
        return tidy(match["asset"]), tidy(match.groupdict().get("sensor", tag))

    return read


def _tag_map(path: Path) -> dict[str, tuple[str, str]]:
    assets = role_names("readings", "asset")
    sheet = open_sheet(path, ReadOptions(), {"tag", "sensor", *assets})
    keys = list(map(name_key, sheet.header))
    tag, asset, sensor = (
        next((keys.index(name) for name in names if name in keys), None)
        for names in (["tag", "tagname", "tagpath", "tagid"], assets, ["sensor", "signal"])
    )
    if tag is None or asset is None:
        raise RcmError(f"{path} is no tag map. Give it the columns tag, asset and perhaps sensor.")
    mapped: dict[str, tuple[str, str]] = {}
    for chunk in sheet.chunks():
        for line, row in zip(chunk.lines, chunk.texts(), strict=True):
            name = tidy(row[tag])
            meaning = tidy(row[asset]), tidy("" if sensor is None else row[sensor]) or name
            if meaning[0] and mapped.setdefault(name.casefold(), meaning) != meaning:
                raise RcmError(f"{path}, line {line}: {name!r} is mapped twice. Keep one line.")
    return mapped
