"""The archive of one's own posts that X hands out, as a folder or a zip file."""

import posixpath
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import IO

from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.records import json_records
from geoloc_rs.io.source import Record, Source

_POSTS = re.compile(r"(.*/|)(community-tweet|tweets?)(?:-part(\d+))?\.js")
Open = Callable[[str], IO[bytes]]


def archive_sources(path: str, names: list[str], open_member: Open) -> Iterator[Source]:
    """Each file of posts among an archive's `names`, in order."""
    found = [part for name in names if (part := _POSTS.fullmatch(name))]
    if not found:
        raise ValueError(f"{path} is not an X archive (no tweets.js); name each file to read")
    found.sort(key=lambda part: (part[1], part[2] == "community-tweet", int(part[3] or 0)))

    def source(name: str) -> Source:
        return Source(posixpath.join(path, name), open_member(name), ReadOptions(encoding="UTF-8"))

    def entries(folder: str, stem: str) -> Iterator[Record]:
        for name in filter(re.compile(rf"{re.escape(folder)}{stem}(-part\d+)?\.js").match, names):
            yield from (entry for _, entry in json_records(source(name)))

    for part in found:
        posts = source(part[0])
        try:
            posts.complete_post = _completer(entries(part[1], "(account|profile|note-tweet)"))
        except (LookupError, TypeError) as error:
            raise ValueError(f"{path} is not an archive as X writes them") from error
        yield posts


def _completer(entries: Iterator[Record]) -> Callable[[Record], Record]:
    """A function that gives a post its author, and its whole text if it was long."""
    author: Record = {}
    long_texts: dict[int, list[str]] = {}
    for entry in entries:
        if "account" in entry:
            author["author"] = entry["account"].get("accountId")
        elif "profile" in entry:
            profile = entry["profile"].get("description", {})
            author["location"] = profile.get("location") or None
            author["biography"] = profile.get("bio") or None
        else:
            note = entry["noteTweet"]
            second = int(datetime.fromisoformat(note["createdAt"]).timestamp())
            long_texts.setdefault(second, []).append(note["core"]["text"])

    def complete(post: Record) -> Record:
        # No id links a long text to its post, so they are paired by their time and their start.
        if long_texts and post["created_at"]:
            second = int(parsedate_to_datetime(post["created_at"]).timestamp())
            for text in (t for near in range(-2, 3) for t in long_texts.get(second + near, ())):
                if (start := post["text"].find(text[:10])) >= 0:
                    return post | author | {"text": post["text"][:start] + text}
        return post | author

    return complete
