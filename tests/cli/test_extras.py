"""The experiments, and the commands that stand on Wikipedia's dumps, Dask and PyTorch."""

import json
from pathlib import Path

import pytest

from geoloc_rs.io.tables import read_table

DUMP = """<mediawiki><page><title>ぽんぽこ山</title><ns>0</ns><revision><text>
{{Infobox 山|名称=ぽんぽこ山|所在地=[[高知県]][[安芸市]]}}
'''ぽんぽこ山'''は、[[高知県]][[安芸市]]にある山である。[[Category:高知県の山]]
</text></revision></page></mediawiki>"""


@pytest.fixture
def shards(posts, write):
    header, *rows = posts.read_text("utf-8").splitlines()
    Path("shards").mkdir()
    for number in range(3):
        write(f"shards/{number}.csv", header, *rows[25 * number : 25 * (number + 1)])
    return "shards"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"雨電車犬北海道"]
    (folder / "vocab.txt").write_text("\n".join(words), "utf-8")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(words), num_hidden_layers=4, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def test_a_built_gazetteer_is_used(run, write):
    assert run("gazetteer", "build", write("dump.xml", DUMP), "-o", "g").out.startswith("saved 1 ")
    found = run("locate", "ぽんぽこ山に登った", "--gazetteer", "g", "--gazetteer-only", "--json")
    assert found.json["region"] == "高知県"


def test_shinra_labels_overrule_a_page(run, write):
    dump = write("dump.xml", DUMP.replace("</ns>", "</ns><id>7</id>"))
    for code, status in ("1.5.3.1", 0), ("1.7.13", 1):
        labels = write("labels", json.dumps({"pageid": 7, "ENEs": [{"ENE_id": code}]}))
        assert run("gazetteer", "build", dump, "--shinra", labels, "-o", "g").status == status


def test_a_rerun_predicts_only_the_missing_shards(run, shards, posts):
    command = "predict", shards, "-o", "out", "--shards", "--format", "csv"
    assert run(*command).err.endswith("3 shards written, 0 were already done\n")
    Path("out/1.csv").unlink()
    assert run(*command).err.endswith("1 shards written, 2 were already done\n")
    run("predict", posts, "-o", "whole.csv")
    assert read_table(sorted(Path("out").glob("*.csv"))).equals(read_table("whole.csv"))


def test_training_and_prediction_on_a_cluster(run, shards):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        there = "--scheduler", cluster.scheduler_address
        assert "75 texts" in run("train", shards, "-o", "m", "--scratch", ".", *there).out
        assert run("predict", shards, "-m", "m", "-o", "out", *there).status == 0
    frame = read_table(sorted(Path("out").glob("*.parquet")))
    assert frame["region"].to_list() == frame["label"].to_list()
    assert len(frame) == 75


def test_a_transformer_joins_the_model(run, posts, encoder):
    result = run("train", posts, "-o", "m", "--transformer", encoder)
    assert f"transformer: {encoder}" in result.out
    assert run("locate", "ほんまに、昼は弁当", "-m", "m", "--json").json["region"] == "大阪府"


def test_the_entity_experiment_takes_gold_links(run, write, encoder):
    link = [{"surface": "雨", "entity": "雨の町", "regions": ["北海道"]}]
    rows = [{"text": f"雨{n}", "label": 1 + n % 2, "links": link * (n % 2)} for n in range(10)]
    write("in.jsonl", '{"text": "no label"}', *map(json.dumps, rows))
    options = "--transformer", encoder, "--seed", 1, "--epochs", 1, "--links-column", "links"
    found = run("experiment", "entities", "in.jsonl", *options, "-o", "runs", "--json").json
    assert len(found["runs"]) == len(list(Path("runs").glob("*.json"))) == 9
    assert found["mention_counts"] == [int(label == "青森県") for label in found["labels"]]
    assert "6 / 2 / 2 texts" in found["differences"][0]


@pytest.mark.parametrize(
    ("rules", "finder", "linker"),
    [("paper", "matcher", "Paper"), ("paper", "ginza", "Paper"), ("context", "ginza", "Ginza")],
)
def test_the_entity_experiment_takes_other_linkers(run, write, encoder, rules, finder, linker):
    if finder == "ginza":
        pytest.importorskip("ja_ginza")
    write("in.csv", "text,label", *(f"{n}日、札幌市に行った,{1 + n % 2}" for n in range(10)))
    options = (
        f"--rules {rules} --finder {finder} --variant entity-infuse --seed 1 --epochs 1 "
        "--layers 2 --pooling mean --batch-size 3 --json"
    )
    found = run("experiment", "entities", "in.csv", "--transformer", encoder, *options.split()).json
    wanted = {"entity": "entity", "position": "infuse", "layers": 2, "batch_size": 3}
    assert [run["settings"].items() >= wanted.items() for run in found["runs"]] == [True]
    assert found["mention_counts"] == [1, 1]
    assert any(f"the given {linker}Linker" in line for line in found["differences"])


def test_the_author_experiment_prints_table_2(run, posts):
    lines = run("experiment", "authors", posts, "--steps", 200, "--cap", 1).out.splitlines()
    methods = [line.split()[1] for line in lines if line.startswith("| ")][2:]
    assert methods == ["MNB", "MPA", "DSMPA-Adj", "DSMPA-Area", "Locator", "Built-in"]
    assert "lower --min-posts" in run("experiment", "authors", posts, "--by", "author").error
