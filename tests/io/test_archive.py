import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from geoloc_rs.io import archive

STATE = {"name": "東京", "terms": b"abc" * 50, "weights": np.eye(3, dtype=np.float32)}

numbers = arrays.arrays(
    st.sampled_from(["?", "u1", "u2", "i8", "f4", ">f8"]),
    arrays.array_shapes(min_dims=0, min_side=0),
)
leaves = st.none() | st.integers() | st.floats() | st.text() | st.binary() | numbers
keys = st.text("ab東")
states = st.recursive(
    leaves | numbers.map(np.transpose),
    lambda inner: st.lists(inner) | st.dictionaries(keys, inner),
    max_leaves=6,
)


@pytest.fixture
def path(tmp_path):
    archive.save(tmp_path / "m.geoloc", "model", STATE)
    return tmp_path / "m.geoloc"


def write(path, members):
    with zipfile.ZipFile(path, "w") as file:
        for name, data in members.items():
            file.writestr(name, data)


@given(states)
def test_a_state_comes_back(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "state.geoloc"
    archive.save(path, "model", {"value": value})
    loaded = archive.load(path, "model")["value"]
    np.testing.assert_equal(loaded, value)
    assert getattr(loaded, "dtype", type(loaded)) == getattr(value, "dtype", type(value))


def test_the_same_state_gives_the_same_file(path):
    before = path.read_bytes()
    archive.save(path, "model", archive.load(path, "model"))
    assert path.read_bytes() == before


@pytest.mark.parametrize("value", [object(), np.array([None]), np.array(["a"])])
def test_what_would_need_pickle_is_refused_and_the_old_file_stays(path, value):
    before = path.read_bytes()
    with pytest.raises(TypeError, match="cannot hold"):
        archive.save(path, "model", STATE | {"value": value})
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_file_cut_off_anywhere_says_so(path):
    whole = path.read_bytes()
    for length in range(2, len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"m\.geoloc.*cut off"):
            archive.load(path, "model")


@pytest.mark.parametrize("contents", [b"", b"text,label\n", pickle.dumps(STATE), None], ids=type)
def test_a_foreign_file_says_so(path, contents):
    write(path, {"xl/workbook.xml": ""}) if contents is None else path.write_bytes(contents)
    with pytest.raises(ValueError, match=r"m\.geoloc.*not a geoloc_rs model file"):
        archive.load(path, "model")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": archive.VERSION + 1, "state": {"$blob": "new"}}, "upgrade geoloc_rs"),
        ({"kind": "gazetteer"}, "a gazetteer file, not a model file"),
        ({"state": {"$blob": "0", "dtype": "O", "shape": [1]}}, "does not match"),
        ({"state": {"$blob": "0", "dtype": "f4", "shape": [10**12]}}, "does not match"),
        ({"state": {"a": {"$blob": "0"}, "b": {"$blob": "0"}}}, "not those of a model"),
        ({"state": {"$blob": "missing"}}, "not those of a model"),
    ],
)
def test_a_newer_or_inconsistent_file_says_so(path, change, cause):
    manifest = {"kind": "model", "version": archive.VERSION, "state": {}} | change
    write(path, {"geoloc.json": json.dumps(manifest), "0": bytes(8)})
    with pytest.raises(ValueError, match=cause):
        archive.load(path, "model")
