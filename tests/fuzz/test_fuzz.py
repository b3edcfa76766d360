"""Damaged input gets a ValueError or a sound answer, and never a crash or a panic.

FUZZ_EXAMPLES=5000 makes each search longer.
"""

import copy
import os
import unicodedata
from contextlib import suppress
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import sparse

import geoloc_rs as gl
from geoloc_rs import _core
from geoloc_rs.io import archive
from geoloc_rs.places.entity import Entity, Precision, Spelling

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "100")))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

TEXTS = ["札幌で雪", "那覇空港は晴れ", "山田さんと蔵王へ", "雪だ", ""]
GAZETTEER = gl.Gazetteer.from_entities(
    [
        Entity("札幌市", "municipality", {1100: 1}, 5, [Spelling("札幌")], 43, 141, Precision.WARD),
        Entity("那覇空港", "airport", {47201: 1}, 4, [], 26.2, 127.6, Precision.POINT),
        Entity("蔵王", "mountain", {4000: 1, 6000: 1}),
        Entity("山田", "surname", {}),
    ]
)


def load(path, kind):
    if kind == "model":
        return gl.load(path)
    return gl.Locator.builtin(gazetteer=gl.Gazetteer.load(path))


class Original(tuple):
    """A small file's kind, bytes, state and answers, and a path for its mutants."""

    def _repr_pretty_(self, printer, _):
        printer.text(self[0])


@pytest.fixture(scope="module", params=["gazetteer", "model"])
def original(request, tmp_path_factory):
    kind, path = request.param, tmp_path_factory.mktemp("fuzz") / "mutant"
    if kind == "model":
        regions = gl.RegionSet.from_points(["北", "中", "南"], [43, 38, 26], [141, 140, 128])
        locator = gl.Locator(regions, gazetteer=GAZETTEER, features=["char", "word"])
        locator.fit(TEXTS * 2, ["北", "南", "中", "北", "南"] * 2).save(path)
    else:
        GAZETTEER.save(path)
    answers = list(load(path, kind).locate(TEXTS))
    return Original((kind, path.read_bytes(), archive.load(path, kind), answers, path))


@fuzz
@given(st.data())
def test_a_file_with_changed_bytes_is_refused_or_unharmed(original, data):
    kind, contents, _, answers, path = original
    mutant = bytearray(contents)
    # Half the edits go to the end, where a ZIP describes its members.
    places = st.integers(0, len(mutant) - 1) | st.integers(-1000, -1)
    edits = st.tuples(places, st.binary(min_size=1, max_size=4), st.booleans())
    for at, patch, insert in data.draw(st.lists(edits, min_size=1, max_size=3)):
        mutant[at : at if insert else at + len(patch)] = patch
    path.write_bytes(mutant)
    try:
        locator = load(path, kind)
    except ValueError as error:
        message = str(error)
    else:
        assert list(locator.locate(TEXTS)) == answers
        return
    assert str(path) in message


def routes(value, route=()):
    """The keys that lead to each part of a state; of many alike, only to the first three."""
    if isinstance(value, dict | list):
        keys = list(value if isinstance(value, dict) else range(len(value)))
        for key in keys if isinstance(value, dict) and len(keys) < 20 else keys[:3]:
            yield (*route, key)
            yield from routes(value[key], (*route, key))


NUMBERS = [0, -1, 1, 3, 255, 2**16 - 1, 2**31 - 1, 2**63, 1e-30, 1e30, np.nan, np.inf]
STRANGERS = [None, True, "", "東\n京", b"", b"\xff\n", [], [[]], {}, np.zeros((2, 2)), *NUMBERS]


def mutants(value):
    if isinstance(value, bytes):
        return st.sampled_from([value[:-1], value * 2, b"\n" * value.count(b"\n"), value[::-1]])
    if not isinstance(value, np.ndarray) or not value.size:
        return st.sampled_from([value[:-1], value * 2] if isinstance(value, list) else NUMBERS)

    def poked(at, number):
        changed = value.copy()
        changed.flat[at] = np.array(number).astype(value.dtype)
        return changed

    shapes = [value[:-1], value[:0], value[::-1], value[None], value.repeat(2, axis=0), 0 * value]
    return (
        st.builds(poked, st.integers(0, value.size - 1), st.sampled_from(NUMBERS))
        | st.sampled_from(shapes)
        | st.sampled_from(["?", "i1", "i8", "u8", "f2", "f8", ">u4"]).map(value.astype)
    )


@fuzz
@given(st.data())
def test_a_file_with_a_changed_state_is_refused_or_answers_soundly(original, data):
    route = data.draw(st.sampled_from(list(routes(original[2]))))
    old = reduce(getitem, route, original[2])
    try_changed(original, route, data.draw(mutants(old) | st.sampled_from(STRANGERS)))


@pytest.mark.parametrize("value", [None, ...])
def test_any_part_of_a_state_may_be_empty_or_missing(original, value):
    for route in routes(original[2]):
        try_changed(original, route, value)


def try_changed(original, route, value):
    """Put `value` at the end of `route`, or for an ellipsis remove what is there."""
    kind, _, state, _, path = original
    state = copy.deepcopy(state)
    parent = reduce(getitem, route[:-1], state)
    if value is ...:
        del parent[route[-1]]
    else:
        parent[route[-1]] = value
    archive.save(path, kind, state)
    try:
        locator = load(path, kind)
    except ValueError:
        return
    # A file that opens must answer.
    for by in None, [0] * len(TEXTS):
        found = locator.locate(TEXTS, by=by)
        assert len(list(map(repr, found))) == len(found.columns()["region"]) == len(TEXTS)
        np.testing.assert_allclose(found.probabilities.sum(axis=1), 1, atol=1e-3)


AWKWARD = [
    *"㍿…ﾞﾟ゙ﾊ\u0301\u0130ßﷺ가\u1161\u11a8\ufe0f\U000e0100\u200b\u202e\x00\x1c\ud83d\udc00 \n@./=a𠮷",
    *["札幌", "ｻｯﾎﾟﾛ", "京都", "東", "駅", "葛飾区", "Sapporo", "https://", "さん", "の"],
]
awkward_texts = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=30).map("".join)


@fuzz
@given(awkward_texts, st.sampled_from([1, 1, 40]))
@example("札幌" * 300, 1)
def test_every_span_holds_a_spelling_of_its_entity(text, repeats):
    where, end = gl.locate(text * repeats), 0
    for mention in where.mentions:
        assert end <= mention.start < mention.end
        assert where.text[mention.start : (end := mention.end)] == mention.surface
    for surface, name in {(m.surface, m.entity) for m in where.mentions if m.id}:
        # A span takes whole characters, so it may hold more than the name, as in ㍿.
        (plain,) = _core.normalize([surface], True, 1)
        parts = (plain[a:b] for a in range(len(plain)) for b in range(len(plain), a, -1))
        lookup = gl.Gazetteer.builtin().lookup
        assert any(entity.name == name for part in parts for entity, _ in lookup(part))


@fuzz
@given(st.lists(awkward_texts, max_size=3), st.sampled_from(["word", "char", "space"]))
def test_any_text_gives_the_same_rows_in_fitting_and_later(texts, analyzer):
    vectorizer = gl.Vectorizer(analyzer, ngram_range=(1, 2), n_jobs=1)
    X = vectorizer.fit_transform([*texts, "札幌"])
    terms = vectorizer.get_feature_names_out()
    assert len(set(terms)) == len(terms) == X.shape[1]
    assert not any(unicodedata.category(character) == "Cc" for character in "".join(terms))
    np.testing.assert_array_equal(vectorizer.transform([*texts, "札幌"]).toarray(), X.toarray())


@fuzz
@given(st.data(), st.sampled_from(["csr", "csc", "coo", "bsr"]), st.sampled_from(["i4", "i8"]))
def test_a_damaged_matrix_is_refused_or_trains(data, form, index):
    X = sparse.csr_array(np.triu(np.ones((4, 5), np.float32))).asformat(form)
    parts = ["row", "col"] if form == "coo" else ["indices", "indptr"]
    for part in parts:
        setattr(X, part, getattr(X, part).astype(index))
    for part in data.draw(st.lists(st.sampled_from([*parts, "data"]), min_size=1, max_size=3)):
        array = getattr(X, part).copy()
        if data.draw(st.booleans()) and array.size:
            numbers = st.sampled_from([*NUMBERS, 4, 5, 2**32])
            array.flat[data.draw(st.integers(0, array.size - 1))] = np.array(
                data.draw(numbers)
            ).astype(array.dtype)
        else:
            array = data.draw(st.sampled_from([array[:-1], array[1:], array[::-1], array[:0]]))
        setattr(X, part, array)
    with suppress(ValueError):
        model = gl.DSMPA(n_steps=20).fit(X, [0, 1, 2, 0])
        assert np.isfinite(model.coef_).all()
    with suppress(ValueError):
        assert len(gl.DSMPA(n_steps=1).fit(np.eye(5), range(5)).predict(X)) == 4
