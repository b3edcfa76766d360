import pytest
import shapely

import geoloc_rs as gl
from geoloc_rs.evaluation.drawing.basemap import BaseMap
from geoloc_rs.evaluation.spots import Spots

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def drawn(*batches, prefecture=None):
    spots = Spots()
    for texts in batches:
        spots.add(gl.locate(texts).mentions_frame())
    ax, side = spots.figure(prefecture).axes
    return ax, [text.get_text() for text in side.texts]


def test_a_text_counts_once_and_areas_follow_the_counts():
    first = ["金沢駅に着いた。金沢駅は広い", "小松駅に着いた", "石川県に行く", "パリに着いた"]
    ax, ranking = drawn(first, ["金沢駅に着いた"] * 3, ["札幌駅に着いた"])
    assert ranking == ["4", "1", "金沢駅", "小松駅"]
    large, small = ax.collections[0].get_sizes()
    assert large == 4 * small
    assert ax.texts[-1].get_text() == "Spots that the texts name in 石川県"
    assert ax.get_title("left").endswith("2 mentions of larger areas or abroad, 1 spot elsewhere")


def test_a_spot_moves_with_its_inset():
    ax, _ = drawn(["札幌駅に着いた", "首里城に着いた"])
    land = BaseMap.of(gl.prefectures()).shapes
    assert shapely.contains_xy(land[[0, 46]], ax.collections[0].get_offsets()).all()


def test_a_peak_on_a_border_is_drawn_on_either_side():
    for prefecture in "山梨県", "静岡県":
        assert drawn(["富士山に登った"], prefecture=prefecture)[1] == ["1", "富士山"]


def test_no_spot_gives_an_empty_map():
    ax, ranking = drawn(["ねむい"])
    assert (ax.get_title("left")[:7], ranking) == ("0 spots", [])


def test_a_sight_as_wide_as_a_town_is_a_spot_and_the_town_is_not():
    _, ranking = drawn(["三方五湖を見てきた", "敦賀市に泊まった"])
    assert ranking == ["1", "三方五湖"]
