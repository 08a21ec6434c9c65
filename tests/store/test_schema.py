import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import SQLModel

from rcm import RcmError
from rcm.jobs.init import init
from rcm.jobs.plant import open_plant
from rcm.resources import resource
from rcm.store.schema import HEAD, revision_of
from tests.store.plants import everything, new_plant, put

FAILURES = "asset,time,mode\nP1,2024-01-05 06:00,seal\n"


def test_the_migrations_match_the_tables(plant):
    with plant.store.database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []
    assert ScriptDirectory(str(resource("alembic"))).get_heads() == [HEAD]


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Pretend to be a release with one more migration, whose body the test gives."""

    def install(body):
        scripts = shutil.copytree(resource("alembic"), tmp_path / "scripts")
        (scripts / "versions" / "next.py").write_text(
            f"from alembic import op\nrevision = 'next'\ndown_revision = {HEAD!r}\n"
            f"def upgrade():\n    op.execute('CREATE TABLE extra (a INTEGER)')\n    {body}\n",
            encoding="utf-8",
        )
        monkeypatch.setattr("rcm.store.schema.resource", lambda _: scripts)
        for module in ("rcm.store.schema", "rcm.jobs.plant"):
            monkeypatch.setattr(f"{module}.HEAD", "next")

    return install


def test_an_older_workspace_is_backed_up_and_upgraded(plant, next_release):
    put(plant, "failures", FAILURES)
    before = everything(plant)
    next_release("pass")
    upgraded = open_plant(plant.folder)
    assert revision_of(upgraded.store.database) == "next"
    assert everything(upgraded) == before
    (backup,) = (plant.folder / "backups").iterdir()
    with closing(sqlite3.connect(backup)) as copy:
        assert copy.execute("SELECT * FROM alembic_version").fetchall() == [(HEAD,)]
        assert copy.execute("SELECT mode FROM failure").fetchall() == [("seal",)]


def test_an_upgrade_that_fails_changes_nothing(plant, next_release):
    next_release("op.execute('SELECT nonsense')")
    for _ in range(2):  # Had `extra` stayed, the second try would trip over that instead.
        with pytest.raises(RcmError, match="nonsense"):
            open_plant(plant.folder)
    assert revision_of(plant.store.database) == HEAD


def test_a_newer_workspace_is_refused(plant):
    with plant.store.database.transaction(writing=True) as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(RcmError, match="newer version"):
        open_plant(plant.folder)
    assert revision_of(plant.store.database) == "9999"


def test_init_makes_the_folders_and_keeps_what_is_there(tmp_path, rcm):
    folder = tmp_path / "a 100% plant?"
    assert rcm("init", folder).status == 0
    assert (folder / "rcm.toml").read_bytes() == (resource("data") / "rcm.toml").read_bytes()
    assert {path.name for path in (folder / "inbox").iterdir()} >= {"readings", "work-orders"}
    put(open_plant(folder), "failures", FAILURES)
    (folder / "rcm.toml").write_text('[site]\nname = "North"\n', encoding="utf-8")
    again = init(folder)
    assert (again.settings.site.name, len(again.store.logs().failures)) == ("North", 1)


def test_a_missing_or_damaged_workspace_gets_a_remedy(tmp_path, rcm):
    assert "rcm init" in rcm("-C", tmp_path, "status").err
    assert not any(tmp_path.iterdir())
    plant = new_plant(tmp_path)
    put(plant, "readings", "asset,time,flow\nP1,2024-01-01,1\n")
    (tmp_path / "rcm.db").write_bytes(b"not a database" * 100)
    assert "restore a copy" in rcm("-C", tmp_path, "status").err
    (tmp_path / "rcm.db").unlink()
    assert "holds readings, but their records" in rcm("-C", tmp_path, "status").err
    assert len(list(plant.store.folder.glob("*.parquet"))) == 1


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ('timezone = "Madrid"', "Europe/Madrid"),
        ('database = "mysql://me:secret@127.0.0.1/db"', "postgresql://USER@HOST/NAME"),
        ('database = "postgresql://me:secret@127.0.0.1:port/db"', "postgresql://USER@HOST/NAME"),
    ],
)
def test_a_wrong_site_setting_is_explained_without_its_password(tmp_path, rcm, line, remedy):
    (tmp_path / "rcm.toml").write_text(f"[site]\n{line}\n", encoding="utf-8")
    outcome = rcm("-C", tmp_path, "status")
    assert (outcome.status, remedy in outcome.err, "secret" in outcome.err) == (1, True, False)


def test_status_loads_no_heavy_library(tmp_path):
    new_plant(tmp_path)
    script = (
        "import sys, rcm.cli.app, rcm.jobs.status as s, rcm.jobs.plant as p\n"
        "s.status(p.open_plant(sys.argv[1]))\n"
        "print(sorted({'alembic', 'numpy', 'pandas', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]).strip() == b"[]"
