import numpy as np
import pytest

import geoloc_rs as gl

# Made-up words, so that only training can tell where they belong.
LOCAL_WORDS = {
    "北海道": "ヌプリポ",
    "東京都": "ゼグザギ",
    "大阪府": "モニャベ",
    "沖縄県": "ピャヨヘ",
}
CHATTER = ["今日は晴れ", "ごはんを食べた", "仕事が終わった", "眠い", "散歩に行く", "本を読んだ"]


@pytest.fixture(scope="session")
def local_words():
    return LOCAL_WORDS


@pytest.fixture(scope="session")
def posts():
    """`posts(count)` gives texts and labels; `telling` of the texts have a local word."""

    def make(count, seed=0, telling=0.8, words=LOCAL_WORDS):
        rng = np.random.default_rng(seed)
        labels = np.resize(list(words), count).tolist()
        texts = [
            "、".join([*rng.choice(CHATTER, 3), *[words[label]] * (rng.random() < telling)])
            for label in labels
        ]
        return texts, labels

    return make


@pytest.fixture(scope="session")
def trained(posts):
    return gl.Locator(features=["char", "word"]).fit(*posts(200))
