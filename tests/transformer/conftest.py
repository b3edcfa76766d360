import json
import re

import pytest
import torch
from transformers import BertConfig, BertJapaneseTokenizer, BertModel

from geoloc_rs.results.mention import Mention
from geoloc_rs.transformer import EntityTransformer, Examples

PLACES = {
    "成田": ("成田国際空港", {"千葉県": 1.0}, ("成田国際空港", "成田市")),
    "幕張": ("幕張", {"千葉県": 1.0}, ("幕張",)),
    "松島": ("松島", {"宮城県": 1.0}, ("松島",)),
    "仙台": ("仙台市", {"宮城県": 1.0}, ("仙台市",)),
    "天童": ("天童市", {"山形県": 1.0}, ("天童市",)),
    "酒田": ("酒田市", {"山形県": 1.0}, ("酒田市",)),
    "蔵王": ("蔵王連峰", {"宮城県": 0.75, "山形県": 0.25}, ("蔵王連峰",)),
    # Outside the vocabulary, so only their entities tell them apart.
    "舞浜": ("舞浜", {"千葉県": 1.0}, ("舞浜",)),
    "塩竈": ("塩竈市", {"宮城県": 1.0}, ("塩竈市",)),
    "鶴岡": ("鶴岡市", {"山形県": 1.0}, ("鶴岡市",)),
}
WORDS = (
    "千葉 宮城 山形 県 市 成田 幕張 松島 仙台 天童 酒田 蔵王 国際 空港 雪 雨 だ で の へ と a [ ]"
)


class TableLinker:
    def mentions(self, texts):
        return [
            [
                Mention(found[0], *found.span(), *PLACES[found[0]], "landmark", 1.0)
                for found in re.finditer("|".join(PLACES), text)
            ]
            for text in texts
        ]


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def linker():
    return TableLinker()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A checkpoint laid out like tohoku-nlp/bert-base-japanese-v3, with its MeCab tokenizer."""
    folder = tmp_path_factory.mktemp("小さな bert")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split()]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    tokenizer = {
        "tokenizer_class": "BertJapaneseTokenizer",
        "word_tokenizer_type": "mecab",
        "mecab_kwargs": {"mecab_dic": "unidic_lite"},
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer))
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
        initializer_range=0.1,
    )
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tokenizer(tiny):
    return BertJapaneseTokenizer.from_pretrained(tiny)


@pytest.fixture(scope="session")
def posts():
    rows = [
        (form.format(place), next(iter(PLACES[place][1])))
        for place in list(PLACES)[:6]
        for form in ("{}で雪だ", "雨の{}へ", "{}だ", "雪と雨の{}")
    ]
    return Examples(*map(list, zip(*rows, strict=True)))


@pytest.fixture(scope="session")
def make(tiny, linker):
    def make(**changes):
        settings = {"model": tiny, "linker": linker, "epochs": 2, "batch_size": 8, "device": "cpu"}
        rates = {"learning_rate": 3e-3, "head_learning_rate": 1e-2, "random_state": 0}
        return EntityTransformer(**settings | rates | changes)

    return make
