import re
import tomllib
from pathlib import Path

import pytest

from rcm.errors import RcmError
from rcm.resources import resource
from rcm.settings import Settings, load_settings
from rcm.settings.file import parse_settings
from rcm.settings.problems import all_keys
from rcm.settings.vocabulary import with_built_in

TEMPLATE = (resource("data") / "rcm.toml").read_text(encoding="utf-8")
EXAMPLES = re.sub(r"(?m)^# ", "", TEMPLATE)
DOCS = Path(__file__).parents[2] / "docs"
KEYS = {
    key for table, keys in all_keys(Settings, "") for key in keys if table != "vocabulary.orders"
}


def error_for(text):
    with pytest.raises(RcmError) as caught:
        parse_settings(text)
    return str(caught.value)


def test_the_template_sets_nothing_and_its_examples_parse():
    assert tomllib.loads(TEMPLATE) == {}
    assert parse_settings(EXAMPLES).modes["bearing"].cost_failure == 20000


def test_the_template_shows_every_key():
    assert {key for key in KEYS if not re.search(rf"\b{key}( =|[.\]])", EXAMPLES)} == set()


def test_the_manual_names_every_key():
    pages = ("settings.md", "work-orders.md")
    text = "".join((DOCS / page).read_text(encoding="utf-8") for page in pages)
    assert {key for key in KEYS if not re.search(rf"[`.\[]{key}[`.\]]", text)} == set()


@pytest.mark.parametrize("page", ["settings.md", "work-orders.md", "life.md", "strategy.md"])
def test_the_manual_s_examples_parse(page):
    examples = re.findall(r"```toml\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)
    assert examples
    assert all(parse_settings(example) != Settings() for example in examples)


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ('[modes.a]\n\nconsequnce = "safety"', 3, "Did you mean consequence?"),
        ("[modes.a]\n[modes.b]\nfailure_cost = 1", 3, "Did you mean cost_failure?"),
        ('# x\n[mode.a]\nmtbf = "1y"', 2, "Did you mean modes?"),
        ('[modes.a]\nconsequence = "saftey"', 2, "Did you mean safety?"),
        ("[modes.a]\nhorizon = 7", 2, "such as 30min"),
        ('[modes.a]\ncost_failure = "20,000"', 2, "plain number"),
        ("[modes.a]\ncost_failure = -1", 2, "greater than or equal to 0"),
        ("[modes.a]\ntolerable_probability = 5", 2, "less than 1"),
        ('[modes.a]\ntimezone = "UTC"', 2, "belongs under [site]"),
        ('mtbf = "1y"', 1, "belongs under [modes.NAME]"),
        ('[modes.a]\ncurrent_task = { strategy = "redesign", intervall = "1d" }', 2, "interval?"),
        ('[modes.a]\nlogged_as = [\n"x",\n"y",\n]\nzzz = 1', 6, "The keys here are"),
        ('[[orders.map]]\ntaken_as = "ignored"\n[[orders.map]]\ntext = "x"', 3, "is needed"),
        ('[orders.map]\ntaken_as = "ignored"', 1, "double brackets"),
        ('[[orders.map]]\ntaken_as = "ignored"\ntext = "*"', 1, "no letter or digit"),
        ('[site]\nobserved_from = "soon"', 2, "Write a date"),
        ("[modes.a]\nhorizon = 7d", 2, "in quotes"),
        ("[modes.seal]\n[modes.Seal]", 1, "one name"),
        ('[modes.a]\nlogged_as = "x"\n[modes.b]\nlogged_as = "X"', 1, "both logged as"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_mistake_names_its_line_and_its_remedy(text, line, advice, newline):
    message = error_for(text.replace("\n", newline))
    assert f"line {line}" in message
    assert advice in message
    assert "\n" not in message


def test_every_mistake_is_listed_and_no_password_is_repeated():
    message = error_for('[site]\ndatabase = "mysql://u:hunter2@h/d"\nnmae = "hunter2"')
    assert [line.split(":")[0] for line in message.splitlines()] == [
        "rcm.toml, line 2",
        "rcm.toml, line 3",
    ]
    assert "hunter2" not in message


def test_keywords_are_taken_however_they_are_typed():
    settings = parse_settings('[modes.a]\nconsequence = "Hidden safety"')
    assert settings.modes["a"].consequence == "hidden-safety"


def test_a_byte_order_mark_is_read_and_another_encoding_is_named(tmp_path):
    path, text = tmp_path / "rcm.toml", '[signals.t]\nunit = "°C"'
    path.write_text(text, encoding="utf-8-sig")
    assert load_settings(path).signals["t"].unit == "°C"
    path.write_text(text, encoding="cp1252")
    with pytest.raises(RcmError, match=r"line 2.*UTF-8"):
        load_settings(path)


def test_the_engineer_s_vocabulary_replaces_only_what_it_names():
    own = parse_settings('[vocabulary.checks.Vibration]\ncheck = "walk route 12"').vocabulary
    merged = with_built_in(own)
    assert merged.checks["Vibration"].check == "walk route 12"
    assert merged.checks["Vibration"].trade == "mechanical"
    assert "oil" in merged.checks
