import json

import pytest

import geoloc_rs as gl


def test_the_answer_shows_what_lies_behind_it(run):
    status, out, _ = run("locate", "ディズニーランドに到着！", "ねむい")
    assert status == 0
    for fact in "千葉県", "浦安市 (12227)", "35.6", "ディズニーランド → 東京ディズニーランド":
        assert fact in out
    assert out.endswith("ねむい\n  status        unknown: no evidence\n")


def test_it_shows_the_country_ward_town_and_roles(run):
    out = run("locate", "パリに着いた", "横浜市中区山下町に住んでいます").out
    assert "status        abroad\n  country       FR\n" in out
    assert "ward          中区\n  town          山下町\n" in out
    assert "神奈川県 100%; role home, confidence " in out


def test_weak_evidence_is_not_blamed_on_a_threshold(run, model):
    texts = "朝から雨だ", "電車が遅れた", "昼は弁当"
    out = run("locate", *texts, "-m", model).out
    assert "unknown: the evidence is too weak\n  guesses " in out
    assert "threshold" not in out


def test_json_is_a_line_for_each_text_and_agrees_with_python(run):
    texts = ["広島の府中に住む", "", "蔵王でスキー"]
    lines = [json.loads(line) for line in run("locate", "--json", *texts).out.splitlines()]
    for line, found in zip(lines, gl.Locator.builtin().locate(texts), strict=True):
        assert (line["text"], line["region"]) == (found.text, found.region)
        assert line["probability"] == found.probability
        assert [m["start"] for m in line["mentions"]] == [m.start for m in found.mentions]
    assert [line["region"] for line in lines[:2]] == ["広島県", None]


@pytest.mark.parametrize(("near", "region"), [("北海道", "北海道"), ("東北", "福島県")])
def test_near_settles_a_shared_name(run, model, near, region):
    assert run("locate", "伊達市に住む", "--near", near, "--json").json["region"] == region
    found = run("locate", "伊達市に住む", "--near", near, "--json", "-m", model).json
    assert next(iter(found["mentions"][0]["regions"])) == region


def test_a_gazetteer_adds_names_or_stands_alone(run, write, model):
    write("names.csv", "name,prefecture", "ぽんぽこ広場,高知県")
    own = "--json", "--gazetteer", "names.csv"
    assert run("locate", "ぽんぽこ広場なう", *own).json["region"] == "高知県"
    assert run("locate", "ぽんぽこ広場なう", *own, "-m", model).json["mentions"][0]["end"] == 6
    assert run("locate", "札幌なう", *own).json["region"] == "北海道"
    assert run("locate", "札幌なう", *own, "--gazetteer-only").json["region"] is None
    assert run("locate", "ぽんぽこ広場なう", *own, "--gazetteer-only").json["region"] == "高知県"


def test_every_gazetteer_that_is_given_counts(run, write):
    write("a.csv", "name,prefecture", "ぽんぽこ広場,高知県", "こんこん広場,高知県")
    write("b.csv", "name,prefecture", "こんこん広場,秋田県")
    both = "--json", "--gazetteer", "a.csv", "--gazetteer", "b.csv"
    assert run("locate", "ぽんぽこ広場なう", *both).json["region"] == "高知県"
    assert run("locate", "こんこん広場なう", *both).json["region"] == "秋田県"


def test_a_model_gives_reasons(run, model):
    _, out, _ = run("locate", "ほんまにあかん", "-m", model)
    assert "region        大阪府" in out
    assert "reasons       「" in out


def test_an_answer_below_the_threshold_is_withheld_but_ranked(run):
    out = run("locate", "伊達市", "--threshold", 0.99).out
    assert "unknown: below the threshold" in out
    assert "福島県" in out


def test_nothing_heavy_is_imported(start):
    out, err = start("locate", "成田なう", python=["-X", "importtime"]).communicate()
    imported = {line.split("|")[-1].strip().split(".")[0] for line in err.decode().splitlines()}
    assert "千葉県" in out.decode()
    assert "numpy" in imported
    assert not imported & {"sklearn", "scipy", "polars", "shapely", "matplotlib", "rich", "joblib"}


def test_help_imports_no_command(start):
    out, err = start("--help", python=["-X", "importtime"]).communicate()
    assert b"mentions" in out
    assert b"numpy" not in err


def test_a_model_answers_without_scikit_learn(start, model):
    out, err = start("locate", "なまら", "-m", model, python=["-X", "importtime"]).communicate()
    imported = {line.split("|")[-1].strip().split(".")[0] for line in err.decode().splitlines()}
    assert "北海道" in out.decode()
    assert not imported & {"sklearn", "scipy", "polars", "joblib"}
