"""One schema behind the objects, the frames, the JSON, the privacy of authors and the counts."""
