import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import recall_score

from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.results.metrics import evaluate


def test_a_worked_example():
    # Off by 0, 27, 96 and 395 km.
    metrics = evaluate(
        ["東京都", "東京都", "東京都", "大阪府"],
        ["Tokyo", "神奈川", "群馬", 13],
        answered=[True, True, False, False],
        confidence=[1.0, 0.9, 0.25, np.nan],
    )
    assert (metrics.n, metrics.accuracy, metrics.macro_accuracy) == (4, 0.25, 1 / 6)
    assert (metrics.adjacent_accuracy, metrics.area_accuracy) == (0.5, 0.75)
    assert metrics.within_km == {50: 0.5, 80.5: 0.5, 161: 0.75}
    assert (metrics.mean_km, metrics.median_km) == pytest.approx((129.7, 61.8), abs=0.5)
    assert (metrics.coverage, metrics.answered_accuracy) == (0.5, 0.5)
    assert metrics.calibration_error == pytest.approx((2 * 0.45 + 0.25) / 3)
    assert json.loads(json.dumps(metrics.to_dict())) == metrics.to_dict()
    assert str(metrics).splitlines()[1].split() == ["Accuracy", "25.0%"]
    assert "<th>Mean error</th><td>130 km</td>" in metrics._repr_html_()


def test_scores_that_do_not_apply_are_none():
    regions = RegionSet.from_points(["a", "b"], [0, 1], [0, 0])
    metrics = evaluate(["a"], ["b"], regions=regions, answered=[False])
    assert metrics.mean_km == pytest.approx(111.195, abs=1e-3)
    assert {metrics.area_accuracy, metrics.answered_accuracy, metrics.calibration_error} == {None}
    assert "area" not in str(metrics)


@given(st.lists(st.tuples(st.integers(8, 20), st.integers(8, 20)), min_size=1))
def test_scores_match_their_definitions(pairs):
    truth, guess = np.array(pairs).T
    metrics = evaluate(truth, guess)
    macro = recall_score(truth, guess, labels=np.unique(truth), average="macro")
    assert metrics.macro_accuracy == pytest.approx(macro)
    assert metrics.mean_km == pytest.approx(prefectures().distances()[truth - 1, guess - 1].mean())
    assert metrics.accuracy <= min(metrics.adjacent_accuracy, metrics.area_accuracy)
    assert metrics.accuracy <= metrics.within_km[50] <= metrics.within_km[161]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_true": [], "y_pred": []}, "no rows"),
        ({"y_pred": [1]}, "y_pred needs one value"),
        ({"y_pred": [1, None]}, "called None"),
        ({"confidence": [[0.5, 0.5], [0.5, 0.5]]}, "confidence needs one value"),
        ({"confidence": [50, 90]}, "from 0 to 1"),
        ({"answered": [0.5, 1]}, "True or False"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"y_true": [1, 2], "y_pred": [1, 2]} | arguments)
