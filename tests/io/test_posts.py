import json
import shutil

import pytest

from geoloc_rs.io.tables import open_tables, read_table

ID = "1234567890123456789"
USER = {"id": 42, "id_str": "42", "screen_name": "yuki", "location": "札幌"}
V1 = {"id": 1.2345678901234568e18, "id_str": ID, "text": "雪…", "user": USER, "created_at": "now"}
V2 = {"id": ID, "text": "雪…", "author_id": "42", "edit_history_tweet_ids": [ID]}
RENAMED = {"id": ID, "text": "雪…", "edit_history_post_ids": [ID]}
POINT = {"type": "Point", "coordinates": [141.35, 43.06]}
HERE = {"lat": 43.06, "lon": 141.35}


def repost(post, word, kind):
    post = post | {"text": "RT @yuki: 雪…", f"referenced_{word}": [{"type": kind, "id": "7"}]}
    return {"data": [post], "includes": {word: [{"id": "7", "text": "雪だ"}]}}


def save(folder, *records):
    path = folder / "posts.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (V1, {"id": ID, "author": "42", "location": "札幌", "lat": None, "created_at": "now"}),
        ({**V1, "geo": {"coordinates": [43.06, 141.35]}}, HERE),
        ({**V1, "geo": None, "coordinates": POINT}, HERE),
        ({**V1, "extended_tweet": {"full_text": "雪 &amp;lt; &gt;"}}, {"text": "雪 &lt; >"}),
        ({**V1, "retweeted_status": {**V1, "full_text": "雪だ"}}, {"text": "RT @yuki: 雪だ"}),
        ({**V1, "label": "北海道"}, {"label": "北海道"}),
        ({"statuses": [V1]}, {"id": ID}),
        ({**V2, "geo": {"coordinates": POINT}}, HERE),
        ({"data": [{**RENAMED, "note_post": {"text": "雪だ"}}]}, {"text": "雪だ"}),
        ({"data": RENAMED, "matching_rules": []}, {"id": ID}),
        (repost(V2, "tweets", "retweeted"), {"text": "RT @yuki: 雪だ"}),
        (repost(RENAMED, "posts", "reposted"), {"text": "RT @yuki: 雪だ"}),
        (repost(V2, "tweets", "quoted"), {"text": "RT @yuki: 雪…"}),
        ({**V2, "geo": {"place_id": "a1"}}, {"lat": None}),
        ({"data": {**V2, "note_tweet": {"text": "雪だ"}}}, {"text": "雪だ", "author": "42"}),
        (
            {"data": [V2], "includes": {"users": [{"id": "42", "location": "札幌"}]}},
            {"location": "札幌"},
        ),
    ],
)
def test_posts_are_flattened(tmp_path, record, expected):
    frame = read_table(save(tmp_path, record))
    assert frame.columns[:7] == ["id", "text", "author", "location", "lat", "lon", "created_at"]
    assert frame.select(*expected).to_dicts() == [expected]


@pytest.mark.parametrize(
    "notice",
    [
        {"delete": {}},
        {"disconnect": {"code": 4}},
        {"meta": {"result_count": 0}, "__twarc": {}},
        {"errors": [{"title": "Forbidden"}], "includes": {}},
        {"title": "Service Unavailable", "status": 503},
    ],
)
def test_notices_are_counted_and_other_records_refused(tmp_path, notice):
    with open_tables(save(tmp_path, notice, V1)) as table:
        assert table.describe().endswith("X posts, UTF-8, 1 row, 1 API notice skipped")
    with pytest.raises(ValueError, match="line 2: not a post"):
        read_table(save(tmp_path, V1, {"words": "雪"}))


def test_a_table_of_ones_own_is_left_alone(tmp_path):
    row = {"id": "1", "text": "&amp;", "author_id": "42", "score": 3}
    assert read_table(save(tmp_path, row)).to_dicts() == [row]


def test_every_part_of_an_archive_is_read_in_order(tmp_path):
    data = tmp_path / "archive" / "data"
    data.mkdir(parents=True)
    names = ["tweets", "tweets-part2", "tweets-part10", "deleted-tweets", "tweet-headers"]
    for number, name in enumerate(names):
        geo = {"coordinates": ["43.06", "141.35"]}
        posts = [{"tweet": {"id_str": str(number), "full_text": name, "geo": geo}}]
        script = f"window.YTD.tweets.part{number} = {json.dumps(posts, indent=2)}"
        (data / f"{name}.js").write_text(script)
    zipped = shutil.make_archive(tmp_path / "archive", "zip", data.parent)
    for path in (zipped, data.parent, data, [data / f"{name}.js" for name in names[:3]]):
        assert read_table(path)["text", "lat"].rows() == [(name, 43.06) for name in names[:3]]


def test_an_archive_gives_the_author_long_texts_and_community_posts(tmp_path):
    def post(text, time):
        return {"tweet": {"id_str": ID, "full_text": text, "created_at": f"Mon Jan 01 {time} 2024"}}

    long = "雪" * 200 + "札幌"
    cut = f"@hana {long[:130]}…"
    note = {"createdAt": "2024-01-01T09:00:01.000Z", "core": {"text": long}}
    files = {
        "tweets": [post(cut, "09:00:00 +0000"), post(cut, "10:00:00 +0000")],
        "community-tweet": [post("海", "09:00:00 +0000")],
        "note-tweet": [{"noteTweet": note}],
        "account": [{"account": {"accountId": "42"}}],
        "account-timezone": [{"accountTimezone": {}}],
        "profile": [{"profile": {"description": {"location": "小樽"}}}],
    }
    for name, entries in files.items():
        (tmp_path / f"{name}.js").write_text(f"window.YTD.a.part0 = {json.dumps(entries)}")
    rows = read_table(tmp_path)["text", "author", "location"].rows()
    assert rows == [(text, "42", "小樽") for text in (f"@hana {long}", cut, "海")]


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="not an X archive"):
        read_table(tmp_path)
