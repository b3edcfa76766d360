import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure

from geoloc_rs.evaluation import maps, plots
from geoloc_rs.evaluation.drawing.basemap import BaseMap
from geoloc_rs.evaluation.drawing.style import SCALE
from geoloc_rs.regions import RegionSet, prefectures, read_regions

# Matplotlib only warns about a missing glyph or a collapsed layout.
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

JAPAN = prefectures()
TRUTH, GUESS = ["東京", "東京", "沖縄", "大阪"], ["東京", "神奈川", "沖縄", "東京"]
ODD = RegionSet.from_points([r"$\bad{$", "<b>--&\x01"], [51, 48], [0, 2])
SETS = {
    "prefectures": JAPAN,
    "areas": RegionSet.from_grouping(dict(zip(JAPAN.names, JAPAN.areas, strict=True))),
    "two prefectures": RegionSet.from_grouping({"香川": "讃岐", "徳島": "阿波"}),
    "offices": RegionSet.from_points(JAPAN.names, JAPAN.lat, JAPAN.lon),
    "one spot": RegionSet.from_points(["a", "b"], [35, 35], [139, 139]),
    "date line": RegionSet.from_points(["Suva", "Apia"], [-18, -14], [178, -172]),
    "odd names": ODD,
}


def test_error_curve():
    km, share = plots.error_curve(TRUTH, GUESS).axes[0].lines[0].get_data()
    assert np.interp([0, 100, 400], km, share).tolist() == [0.5, 0.75, 1]


def test_calibration():
    ax = plots.calibration(TRUTH, GUESS, [0.9, 0.3, 1, 0.3]).axes[0]
    np.testing.assert_allclose(ax.lines[1].get_xydata(), [[0.3, 0], [0.95, 1]])
    assert [bar.get_center()[0] for bar in ax.patches] == pytest.approx([0.35, 0.95])


def test_coverage_keeps_ties_together_and_unanswered_rows_last():
    figure = plots.coverage_curve(TRUTH, GUESS, [0.5, 0.5, 0.9, 1], answered=[1, 1, 1, 0])
    expected = [[0.25, 1], [0.75, 2 / 3], [1, 0.5]]
    np.testing.assert_allclose(figure.axes[0].lines[0].get_xydata(), expected)


def test_accuracy_map_on_the_callers_axes():
    ax = Figure().add_subplot()
    assert maps.accuracy_map(TRUTH, GUESS, ax=ax) is ax.figure
    colours = {patch.get_gid(): patch.get_facecolor() for patch in ax.patches}
    for index, accuracy in (12, 0.5), (46, 1.0), (26, 0.0), (0, np.nan):
        assert colours[f"region-{index}"] == SCALE(accuracy)


def test_count_map_per_head():
    figure = maps.count_map(np.full(47, 100), unlocated=300, per_head=True)
    assert figure.axes[0].get_title("left") == "4,700 located, 300 unlocated (6.0%)"
    labels = [text.get_text() for text in figure.axes[1].texts]
    assert (labels[0], labels[20]) == ("18.1", "鳥取県")
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("top", "ticks"), [(6, [0, 1, 2, 4, 6]), (22_748, [0, 910, 3600, 8200, 15_000, 22_000])]
)
def test_the_colour_bar_has_whole_and_evenly_spaced_counts(top, ticks):
    assert maps.count_map([0, top], regions=ODD).axes[-1].get_xticks().tolist() == ticks


@pytest.mark.parametrize("name", SETS)
def test_every_region_is_in_view(name, tmp_path):
    regions = SETS[name]
    base = BaseMap.of(regions)
    shown = shapely.area(shapely.clip_by_rect(base.shapes, *base.view))
    assert (shown > 0.85 * shapely.area(base.shapes)).all()
    assert np.ptp(base.view[::2]) < 30
    maps.write_map(tmp_path / "map.svg", range(len(regions)), regions=regions, unlocated=0)
    ids = {element.get("id") for element in ElementTree.parse(tmp_path / "map.svg").iter()}
    assert ids >= {f"region-{index}" for index in range(len(regions))}


def test_okinawa_has_an_inset():
    base = BaseMap.of(JAPAN)
    assert shapely.box(*base.frames["沖縄・奄美"]).contains(base.shapes[46])


@pytest.mark.parametrize("suffix", [".PNG", ".svg", ".html", ".geojson"])
def test_a_map_of_nothing_is_written_the_same_each_time(tmp_path, suffix):
    paths = [tmp_path / f"{name}{suffix}" for name in "ab"]
    for path in paths:
        maps.write_map(path, [0, 0], regions=ODD, unlocated=0)
    assert paths[0].read_bytes() == paths[1].read_bytes() != b""


def test_geojson_holds_the_counts_and_reads_back(tmp_path):
    maps.write_map(tmp_path / "map.geojson", range(47), regions=JAPAN, unlocated=np.int64(3))
    collection = json.loads((tmp_path / "map.geojson").read_bytes())
    assert collection["unlocated"] == 3
    assert collection["features"][12]["properties"] == {
        "name": "東京都",
        "count": 12,
        "population": 14_047_594,
        "per_100000": pytest.approx(12 / 140.47594),
    }
    assert read_regions(tmp_path / "map.geojson").at(26.2, 127.7) == 46


@pytest.mark.parametrize(
    ("name", "counts", "per_head", "message"),
    [
        ("map.gif", [1, 2], False, "must end in"),
        ("map.png", [1], False, "each of the 2 regions"),
        ("map.png", [1, -1], False, "not negative"),
        ("map.png", [1, 2], True, "needs populations"),
    ],
)
def test_a_refused_map_leaves_the_old_file(tmp_path, name, counts, per_head, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        maps.write_map(tmp_path / name, counts, regions=ODD, unlocated=0, per_head=per_head)
    assert (tmp_path / name).read_text() == "old"


def test_the_users_settings_stay_and_a_later_save_keeps_our_font():
    code = """
import io, warnings, matplotlib.figure
warnings.simplefilter("error", UserWarning)  # An old Matplotlib warns while it is imported.
before = matplotlib.rcParams.copy()
from geoloc_rs.evaluation.maps import count_map
count_map(range(47)).savefig(io.BytesIO())
print([key for key in before if key != "backend" and before[key] != matplotlib.rcParams[key]])
"""
    command = [sys.executable, "-c", code]
    assert subprocess.check_output(command, text=True).strip() == "[]"
