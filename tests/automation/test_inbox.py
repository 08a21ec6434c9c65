import gzip
import io
import os
import time
import zipfile

import pandas as pd
import pytest

from rcm.automation import inbox
from rcm.automation.inbox import list_inbox, set_aside, sort_arrivals

TEXT = "asset,time,flow\n" + "".join(f"P-1,2024-01-{day:02},12.{day}\n" for day in range(1, 29))


def put(folder, name, content=TEXT, age=3600):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    os.utime(path, (time.time() - age,) * 2)
    return path


def sorted_names(folder, taken=None):
    return [[a.name for a in part] for part in sort_arrivals(list_inbox(folder), taken or {})]


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("sheet.xml", TEXT)
    return buffer.getvalue()


def test_files_are_listed_oldest_first_without_programs_own(tmp_path):
    put(tmp_path, "Readings/b.csv", age=30)
    put(tmp_path, "Readings/2024/a.csv", age=20)
    put(tmp_path, "loose.csv", age=10)
    for name in (".DS_Store", "~$book.xlsx", "a.csv.part", "Thumbs.db", ".sync/a.csv"):
        put(tmp_path, f"Readings/{name}")
    put(tmp_path, "set-aside/readings/old.csv")
    assert [(a.name, a.kind) for a in list_inbox(tmp_path)] == [
        ("Readings/b.csv", "readings"),
        ("Readings/2024/a.csv", "readings"),
        ("loose.csv", ""),
    ]


def test_a_file_is_new_again_when_it_changes(tmp_path):
    put(tmp_path, "readings/a.csv")
    taken = {a.name: a.stamp for a in list_inbox(tmp_path)}
    assert sorted_names(tmp_path, taken) == [[], []]
    put(tmp_path, "readings/a.csv", TEXT + TEXT, age=60)
    assert sorted_names(tmp_path, taken) == [["readings/a.csv"], []]


def test_a_file_that_grows_while_it_is_watched_is_left_alone(tmp_path, monkeypatch):
    put(tmp_path, "readings/done.csv", age=0)
    put(tmp_path, "readings/growing.csv", age=0)
    monkeypatch.setattr(
        inbox.time, "sleep", lambda _: put(tmp_path, "readings/growing.csv", TEXT * 2, age=0)
    )
    assert sorted_names(tmp_path) == [["readings/done.csv"], ["readings/growing.csv"]]


@pytest.mark.parametrize(
    "whole",
    [
        TEXT.encode(),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode()),
        zipped(),
        pd.DataFrame({"flow": [1.5]}).to_parquet(),
    ],
    ids=["text", "utf-16", "gzip", "xlsx", "parquet"],
)
def test_a_stalled_copy_is_given_time_to_resume(tmp_path, whole):
    put(tmp_path, "readings/abandoned", whole[:-4], age=600)
    put(tmp_path, "readings/whole", whole, age=30)
    put(tmp_path, "readings/cut", whole[:-4], age=20)
    put(tmp_path, "readings/empty", b"", age=10)
    assert sorted_names(tmp_path) == [
        ["readings/abandoned", "readings/whole"],
        ["readings/cut", "readings/empty"],
    ]


def test_setting_aside_keeps_every_file_of_one_name(tmp_path):
    places = []
    for content in ("first\n", "second\n"):
        put(tmp_path, "readings/a.csv", content)
        places.append(set_aside(tmp_path, list_inbox(tmp_path)[0], f"no time in {content.strip()}"))
    assert list_inbox(tmp_path) == []
    assert [path.read_text(encoding="utf-8") for path in places] == ["first\n", "second\n"]
    reason = tmp_path / "set-aside/readings/2/a.csv.reason.txt"
    assert reason.read_text(encoding="utf-8") == "no time in second\n"
