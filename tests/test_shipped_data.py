"""The files that ship with the package, and the tables that they are built from."""

import json
import re
import shutil

import build_data
import pytest
from gazetteer import tables

import geoloc_rs as gl
from geoloc_rs import _core
from geoloc_rs.places.entity import GROUPS


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """Makes the build read and write copies of the tables and the shipped files."""
    shutil.copytree(tables.DATA, tmp_path / "data")
    shutil.copytree(build_data.SHIPPED, tmp_path / "shipped")
    monkeypatch.setattr(tables, "DATA", tmp_path / "data")
    monkeypatch.setattr(build_data, "ROOT", tmp_path)
    monkeypatch.setattr(build_data, "RECORD", tmp_path / "data" / "built.json")
    monkeypatch.setattr(build_data, "SHIPPED", tmp_path / "shipped")
    return tmp_path


def is_current(step):
    return json.loads(build_data.RECORD.read_bytes()).get(step) == build_data.STEPS[step].checksum()


@pytest.mark.parametrize("step", build_data.STEPS)
def test_a_shipped_file_matches_its_tables(step):
    assert is_current(step), f"run scripts/build_data.py {step}"


def test_a_row_of_corrections_mends_a_name_without_a_refit(checkout, monkeypatch):
    with (checkout / "data" / "corrections.csv").open("a", encoding="utf-8") as table:
        table.write("府中,town,徳島県徳島市,,,,,\n")
    assert not is_current("corrections")
    monkeypatch.setattr("sys.argv", ["build_data.py", "corrections"])
    build_data.main()
    assert is_current("corrections")
    mended = gl.Gazetteer(_core.Gazetteer.shipped(checkout / "shipped"))
    assert gl.locate("府中で飲む").municipality != "徳島市"
    assert gl.locate("府中で飲む", gazetteer=mended).municipality == "徳島市"


def test_the_manual_lists_every_kind_in_its_group():
    page = (build_data.ROOT / "docs" / "places.md").read_text("utf-8")
    section = page.partition("## Kinds")[2].partition("\n## ")[0]
    rows = (re.findall(r"`(\w+)`", line) for line in section.splitlines() if line.startswith("| `"))
    assert {kind: group for group, *kinds in rows for kind in kinds} == GROUPS
