import os
import subprocess
import sys
import tomllib
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin

import geoloc_rs as gl
import geoloc_rs.spacy_component


def pipeline(**config):
    nlp = spacy.blank("xx")
    nlp.add_pipe("geoloc", config=config)
    return nlp


def test_spacy_finds_it_by_the_entry_point_alone(tmp_path):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    target = project["project"]["entry-points"]["spacy_factories"]["geoloc"]
    (folder := tmp_path / "example-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: example\nVersion: 1\n")
    (folder / "entry_points.txt").write_text(f"[spacy_factories]\ngeoloc = {target}\n")
    code = "import spacy; nlp = spacy.blank('xx'); nlp.add_pipe('geoloc')\n"
    code += "assert nlp('札幌なう')._.location['region'] == '北海道'"
    paths = os.pathsep.join([str(tmp_path), str(Path(geoloc_rs.__file__).parents[1])])
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": paths}, check=True)


def test_spans_cover_whole_tokens_and_survive_saving():
    nlp, words = pipeline(), ["🐻", "札幌", "駅", "から", "小樽駅へ"]
    doc = nlp(Doc(nlp.vocab, words, [False] * len(words)))
    saved = DocBin(docs=[doc, nlp("")], store_user_data=True).to_bytes()
    doc, empty = DocBin(store_user_data=True).from_bytes(saved).get_docs(nlp.vocab)
    assert [span.text for span in doc.spans["places"]] == ["札幌駅", "小樽駅へ"]
    named = [(span.label_, span.kb_id_) for span in doc.spans["places"]]
    assert named == [(each.kind, each.id) for each in gl.locate(doc.text).mentions]
    assert (doc._.location["region"], empty._.location["status"]) == ("北海道", "unknown")


def test_a_saved_pipeline_keeps_its_model_and_settings(tmp_path):
    texts = [f"{phrase} {day}日目" for day in range(30) for phrase in ("赤い傘", "青い靴")]
    gl.Locator().fit(texts, ["北海道", "大阪"] * 30).save(tmp_path / "model")
    pipeline(model=str(tmp_path / "model")).to_disk(tmp_path / "nlp")
    assert spacy.load(tmp_path / "nlp")("青い靴")._.location["region"] == "大阪府"
    assert pipeline(near="広島県")("府中なう")._.location["region"] == "広島県"
