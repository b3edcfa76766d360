"""Posts from X's API v1.1, API v2 and archives, as flat rows."""

from typing import Any

from geoloc_rs.io.headers import USUAL

Record = dict[str, Any]

_LABELS = ["label", *USUAL["label"].split()]
_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "warning", "errors", "meta"}


def _unwrapped(record: Record) -> list[Any]:
    """What a response or an archive entry holds, or else the record itself."""
    if "id" not in record and "id_str" not in record:
        for key in ("data", "statuses", "tweet"):
            if isinstance(inner := record.get(key), dict | list):
                return inner if isinstance(inner, list) else [inner]
    return [record]


def is_from_x(record: Record) -> bool:
    """Whether a record bears X's marks; a user's own table of ids and texts does not."""
    post = next(iter(_unwrapped(record)), None)
    if not isinstance(post, dict) or not post.keys() & {"text", "full_text"}:
        return False
    objects = {key for key, value in post.items() if isinstance(value, dict)}
    return bool(
        "edit_history_tweet_ids" in post
        or objects & {"note_tweet", "extended_tweet"}
        or ("id_str" in post and (post is not record or objects & {"user", "geo", "coordinates"}))
        or ("author_id" in post and (post is not record or "geo" in objects))
        or (post is not record and (post.keys() == {"id", "text"} or "meta" in record))
    )


def flattened(record: Record) -> list[Record]:
    """A row for each post in the record; a notice, such as that of a deletion, has none."""
    if record.keys() <= _NOTICES:
        return []
    users = {user["id"]: user for user in record.get("includes", {}).get("users", ())}
    return [_row(post, users) for post in _unwrapped(record)]


def _row(post: Record, users: dict[str, Record]) -> Record:
    user = post.get("user") or post.get("author") or users.get(post.get("author_id", ""), {})
    author = post.get("author_id") or user.get("id_str") or user.get("id")
    lat, lon = _point(post)
    return {
        "id": str(post.get("id_str") or post["id"]),
        # X escapes these three characters and no others.
        "text": _text(post).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        "author": str(author) if author else user.get("screen_name"),
        "location": user.get("location"),
        "lat": lat,
        "lon": lon,
        "created_at": post.get("created_at"),
        **{key: post[key] for key in _LABELS if key in post},
    }


def _text(post: Record) -> str:
    """The whole text: `text` is cut at 140 characters, and so is that of a repost."""
    if original := post.get("retweeted_status"):
        return f"RT @{original.get('user', {}).get('screen_name', '')}: {_text(original)}"
    long = post.get("note_tweet") or post.get("extended_tweet") or post
    return str(long["full_text"] if "full_text" in long else long["text"])


def _point(post: Record) -> tuple[float | None, float | None]:
    """Latitude and longitude. GeoJSON puts longitude first; v1.1's `geo` does not."""
    geo = (post.get("geo") or {}).get("coordinates")
    if point := post.get("coordinates") or (isinstance(geo, dict) and geo):
        lon, lat = point["coordinates"]
    elif geo:
        lat, lon = geo
    else:
        return None, None
    return float(lat), float(lon)
