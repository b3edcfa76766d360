import bz2
import gzip

import numpy as np
import pytest

from geoloc_rs.transformer.vectors import EntityVectors

# The last number's bytes include a space and a line feed.
AWKWARD = float(np.frombuffer(b"\x20\x0a\x20\x40", "<f4")[0])
ENTITIES = {"東京都": [1.0, -2.0], "府中市_(広島県)": [0.5, AWKWARD], '"null"': [0.0, 3e-2]}


def word2vec(rows, binary=False, ending="\n"):
    lines = [f"{len(rows)} 2\n".encode()]
    for key, values in rows.items():
        numbers = np.array(values, "<f4").tobytes() if binary else "{} {}".format(*values).encode()
        lines.append(key.encode() + b" " + numbers + ending.encode())
    return b"".join(lines)


@pytest.mark.parametrize("spelling", ["[{}]", "##{}##", "{}"])
@pytest.mark.parametrize(
    ("name", "ending", "pack"),
    [
        ("v.txt", "\n", bytes),
        ("v.txt", " \r\n", bytes),
        ("v.200d.txt.bz2", " \n", bz2.compress),
        ("v.model.bin", "\n", bytes),
        ("v.bin.gz", "", gzip.compress),
    ],
)
def test_every_release_reads_alike(tmp_path, spelling, name, ending, pack):
    words = {} if spelling == "{}" else {"東京都": [9, 9], "雪": [9, 9]}
    rows = {spelling.format(key): values for key, values in ENTITIES.items()} | words
    (tmp_path / name).write_bytes(pack(word2vec(rows, ".bin" in name, ending)))
    vectors = EntityVectors.from_state(EntityVectors.read(tmp_path / name).to_state())
    for key, values in ENTITIES.items():
        np.testing.assert_allclose(vectors.get(key.replace("_", " ")), values, rtol=1e-3)
    assert vectors.get("雪") is None


def test_a_bracketed_title_does_not_hide_the_bare_ones(tmp_path):
    rows = {f"駅{n}": [n, 0] for n in range(50)} | {"[Alexandros]": [1, 1]}
    (tmp_path / "v.txt").write_bytes(word2vec(rows))
    assert EntityVectors.read(tmp_path / "v.txt").get("駅7").tolist() == [7, 0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", b""),
        ("v.txt", b"2 2\na 1 2\n"),
        ("v.txt", b"2 2\na 1 2\nb 1"),
        ("v.txt", b"1 2\na 1 2 3\n"),
        ("v.txt", b"1 2\na 1 nan\n"),
        ("v.txt", word2vec(ENTITIES, binary=True)),
        ("v.bin", word2vec(ENTITIES, binary=True)[:-4]),
        ("v.txt.bz2", bz2.compress(word2vec(ENTITIES))[:-9]),
    ],
)
def test_a_broken_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name} is not a whole word2vec file"):
        EntityVectors.read(tmp_path / name)
