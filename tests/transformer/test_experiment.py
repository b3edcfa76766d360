import json

import pytest

from geoloc_rs.evaluation.entities import BASELINE, VARIANTS, Comparison, Run, Variant, compare
from geoloc_rs.transformer import EntityTransformer


def test_tables():
    def runs(*rights):
        return [
            Run({"random_state": seed}, [], ["a"] * right + ["b"] * (10 - right))
            for seed, right in enumerate(rights)
        ]

    results = {
        BASELINE: runs(0, 1),
        Variant("mention"): runs(1, 2),
        Variant("entity"): runs(7, 7),
        Variant("converted_bert"): runs(10, 9),
        Variant("entity", "infuse"): runs(9, 9),
    }
    text = str(Comparison(results, ["a"] * 10, [0, 0, 1, 1, 1, 1, 1, 1, 4, 9], []))
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]
    for row in [
        ["Baseline", "5.00", "5.00"],
        ["MentionVec", "15.00", ""],
        ["EntityVec", "70.00+", "90.00"],
        ["ConvertedBERTVec", "95.00++", ""],
        ["0", "25.00", "75.00", "100.00", "100.00", "2 (20%)"],
        ["2", "", "", "", "", "0 (0%)"],
        ["4+", "0.00", "50.00", "2 (20%)"],
    ]:
        assert row in rows


def test_all_nine_models_run_once_and_are_kept(tiny, posts, linker, tmp_path, monkeypatch):
    settings = {"seeds": [5], "linker": linker, "folder": tmp_path, "model": tiny, "epochs": 1}
    result = compare(posts, posts, posts, **settings)
    assert tuple(result.runs) == VARIANTS
    assert len(VARIANTS) == len(list(tmp_path.iterdir())) == 9
    saved = json.loads(json.dumps(result.to_dict()))["runs"]
    assert {(run["settings"]["random_state"], len(run["predictions"])) for run in saved} == {
        (5, 24)
    }
    for difference in (f"Encoder: {tiny}", "TableLinker", "from the encoder", "epochs=1"):
        assert difference in str(result)

    monkeypatch.setattr(EntityTransformer, "fit", lambda *_, **__: pytest.fail("trained again"))
    assert compare(posts, posts, posts, **settings) == result
    with pytest.raises(pytest.fail.Exception):
        compare(posts, posts._replace(labels=posts.labels[::-1]), posts, **settings)


def test_the_rate_is_chosen_on_valid_for_all_seeds(tiny, posts, linker):
    settings = {"linker": linker, "model": tiny, "epochs": 8, "batch_size": 8}
    rates = {"learning_rates": [1e-9, 3e-3, 1e-8], "seeds": [0, 1]}
    result = compare(posts, posts, posts, variants=[BASELINE], **rates, **settings)
    chosen = [
        (r.settings["learning_rate"], r.settings["random_state"]) for r in result.runs[BASELINE]
    ]
    assert chosen == [(3e-3, 0), (3e-3, 1)]
