"""Posts from X's API v1.1, API v2 and archives, as flat rows."""

import re
from typing import Any

from geoloc_rs.io.headers import USUAL
from geoloc_rs.io.source import Record

_LABELS = ["label", *USUAL["label"].split()]
FROM_X = "X posts"
GEOTAG_COLUMNS, PROFILE_COLUMNS = ("lat", "lon"), ("location", "biography")
_NOTICES = {"errors", "meta", "__twarc", "detail", "title"}


def _get(record: Record, key: str) -> Any:
    """A field by its old name, such as `note_tweet`, or by its new one, `note_post`."""
    return record.get(key) or record.get(key.replace("tweet", "post"))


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
        post.keys() & {"edit_history_tweet_ids", "edit_history_post_ids"}
        or objects & {"note_tweet", "note_post", "extended_tweet"}
        or ("id_str" in post and (post is not record or objects & {"user", "geo", "coordinates"}))
        or ("author_id" in post and (post is not record or "geo" in objects))
        or (
            post is not record
            and (post.keys() == {"id", "text"} or record.keys() & {"meta", "includes"})
        )
    )


def flattened(record: Record) -> list[Record]:
    """A row for each post in the record. A notice, an error or an empty page has none."""
    try:
        return _rows(record)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ValueError("not a post as X writes them") from None


def _rows(record: Record) -> list[Record]:
    posts = _unwrapped(record)
    # Each of a stream's notices is one object under the name of its kind.
    is_notice = record.keys() & _NOTICES or list(map(type, record.values())) == [dict]
    if posts == [record] and is_notice and not record.keys() & {"text", "full_text"}:
        return []
    includes = record.get("includes", {})
    users = {user["id"]: user for user in includes.get("users", ())}
    originals = {post["id"]: post for post in _get(includes, "tweets") or ()}
    return [_row(post, users, originals) for post in posts]


def _row(post: Record, users: dict[str, Record], originals: dict[str, Record]) -> Record:
    text = _text(post, originals)
    user = post.get("user") or post.get("author") or users.get(post.get("author_id", ""), {})
    author = post.get("author_id") or user.get("id_str") or user.get("id")
    lat, lon = _point(post)
    return {
        "id": str(post.get("id_str") or post["id"]),
        # X escapes these three characters and no others.
        "text": text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        "author": str(author) if author else user.get("screen_name"),
        "location": user.get("location"),
        "lat": lat,
        "lon": lon,
        "created_at": post.get("created_at"),
        "biography": user.get("description"),
        **{key: post[key] for key in _LABELS if key in post},
    }


def _text(post: Record, originals: dict[str, Record]) -> str:
    """The whole text: `text` is cut at 140 characters, and so is that of a repost."""
    if original := post.get("retweeted_status"):
        return f"RT @{original.get('user', {}).get('screen_name', '')}: {_text(original, {})}"
    for link in _get(post, "referenced_tweets") or ():
        original = originals.get(link["id"], link)  # twarc moves the original into the link
        if link["type"] in ("retweeted", "reposted") and "text" in original:
            prefix = re.match(r"RT @\w+: ", post["text"])
            return (prefix[0] if prefix else "") + _text(original, {})
    long = _get(post, "note_tweet") or post.get("extended_tweet") or post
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
