"""A predictor behind HTTP."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from itertools import chain, pairwise
from typing import Annotated, Any, Literal, get_origin, get_type_hints

import numpy as np

import geoloc_rs
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.results.location import Location
from geoloc_rs.results.locations import Locations
from geoloc_rs.results.schema import records_of
from geoloc_rs.support.arrays import runs_of
from geoloc_rs.support.checks import listing
from geoloc_rs.support.extras import needs

with needs("serve"):
    from fastapi import FastAPI, HTTPException, Request
    from fastapi.exceptions import RequestValidationError
    from fastapi.responses import JSONResponse, Response, StreamingResponse
    from pydantic import BaseModel, Field, ValidationError, create_model
    from pydantic_core import to_json
    from starlette.requests import ClientDisconnect

MOST_BYTES = 10_000_000
MOST_CHARACTERS = 100_000
# A batch is answered in runs, so that memory does not grow with it. In a run's size, a text counts
# as its characters plus some for its answer.
_RUN_SIZE, _ANSWER_SIZE = 2**19, 50
# Up to this size, handing a batch to a thread would take longer than answering it.
_SMALL = 2_000

Format = Literal["json", "geojson"]
Record = dict[str, Any]
_MEDIA_TYPES = {"json": "application/json", "geojson": "application/geo+json"}
_FIELDS = {each.name: get_type_hints(Location)[each.name] for each in fields(Location)}
# The lists, such as the mentions, take several times as long to make as the answer does.
_PLAIN_FIELDS = [name for name, kind in _FIELDS.items() if get_origin(kind) is not list]


class Batch(BaseModel, extra="forbid"):
    """The texts to locate. Null counts as an empty text."""

    texts: list[Annotated[str, Field(max_length=MOST_CHARACTERS)] | None] = Field(fail_fast=True)


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str


def create_app(predictor: Predictor) -> FastAPI:
    """The application that `geoloc-rs serve` runs.

    Example:
        >>> list(create_app(Predictor.builtin()).openapi()["paths"])
        ['/locate', '/health']
    """
    answer = _answer_schema()
    credits = predictor.linker.gazetteer.credits
    credit = {"attribution": "; ".join(credits)} if credits else {}
    empty = {
        "json": {"results": []},
        "geojson": {"type": "FeatureCollection", **credit, "features": []},
    }
    openings = {format: to_json(reply).removesuffix(b"]}") for format, reply in empty.items()}
    results = create_model("Results", results=(list[answer], ...))  # type: ignore[valid-type]
    app = FastAPI(
        title="geoloc_rs",
        version=geoloc_rs.__version__,
        # These pages would load scripts from another host, and telemetry would send the texts.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: _refuse, ValidationError: _refuse},
    )
    geojson = {"content": {_MEDIA_TYPES["geojson"]: {"schema": {"type": "object"}}}}
    responses: dict[int | str, Any] = {200: geojson, "4XX": {"model": Problem}}
    body = {"content": {_MEDIA_TYPES["json"]: {"schema": Batch.model_json_schema()}}}

    @app.get("/locate", response_model=answer, responses=responses)
    async def locate_one(request: Request, text: str, format: Format = "json") -> Response:
        """Tell where one text is from, and why."""
        _check_query(request, "text", "format")
        # Bytes that are not UTF-8 arrive as U+FFFD, which a client may also send on purpose.
        if "\ufffd" in text and b"%EF%BF%BD" not in request.scope["query_string"].upper():
            raise HTTPException(422, "text: percent-encode it as UTF-8")
        record = predictor.locate_one(text).to_dict()
        content = _feature(record) | credit if format == "geojson" else record
        return Response(to_json(content), media_type=_MEDIA_TYPES[format])

    @app.post(
        "/locate",
        response_model=results,
        responses=responses,
        openapi_extra={"requestBody": {"required": True, **body}},
    )
    async def locate_many(
        request: Request, details: bool = False, format: Format = "json"
    ) -> Response:
        """Answer each text, in order. `details` adds the text, mentions, reasons and ranking."""
        _check_query(request, "details", "format")
        texts = [text or "" for text in Batch.model_validate_json(await _body(request)).texts]
        ends = np.cumsum(np.fromiter(map(len, texts), np.intp) + _ANSWER_SIZE)
        if not texts or ends[-1] <= _SMALL:
            pieces = _pieces(openings[format], [predictor.locate(texts)], details, format)
            return Response(b"".join(pieces), media_type=_MEDIA_TYPES[format])
        runs = (texts[start:end] for start, end in runs_of(ends, _RUN_SIZE))
        pieces = _pieces(openings[format], _one_ahead(predictor, runs), details, format)
        return StreamingResponse(pieces, media_type=_MEDIA_TYPES[format])

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Say that the server is ready."""
        return {"status": "ok", "version": geoloc_rs.__version__}

    return app


def _answer_schema() -> type[BaseModel]:
    """The fields of `Location`, as `to_dict` gives them."""
    kinds = _FIELDS | {"ranking": dict[str, float]}
    always = set(_PLAIN_FIELDS) - {"text"}
    schema: Record = {name: (kind, ... if name in always else None) for name, kind in kinds.items()}
    return create_model("Answer", **schema)


def _check_query(request: Request, *known: str) -> None:
    """A parameter such as `near`, or a second `text`, must not pass for one that took effect."""
    if unknown := request.query_params.keys() - known:
        raise HTTPException(422, f"query: expected {listing(known)}, not {listing(unknown)}")
    if len(request.query_params.multi_items()) > len(request.query_params):
        raise HTTPException(422, "query: give each parameter once, and POST several texts")


async def _body(request: Request) -> bytearray:
    """A request's body. One that is too large is refused before the rest of it arrives."""
    too_large = HTTPException(413, f"a body holds at most {MOST_BYTES:,} bytes; split the texts")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut short") from None
    return body


async def _refuse(_: Request, error: RequestValidationError | ValidationError) -> Response:
    """Name the first few faults. FastAPI's own reply would repeat the whole input."""
    faults = error.errors()[:3]
    causes = (f"{'.'.join(map(str, each['loc'])) or 'body'}: {each['msg']}" for each in faults)
    return JSONResponse({"detail": "; ".join(causes)}, 422)


def _one_ahead(predictor: Predictor, runs: Iterable[list[str]]) -> Iterator[Locations]:
    """Each run's answers. While Python writes them out, the core locates the next run."""
    with ThreadPoolExecutor(1) as pool:
        jobs = (pool.submit(predictor.locate, run) for run in chain(runs, [[]]))
        yield from (job.result() for job, _ in pairwise(jobs))


def _pieces(
    opening: bytes, runs: Iterable[Locations], details: bool, format: Format
) -> Iterator[bytes]:
    """One JSON document, with a piece for each run of answers."""
    before = opening
    for found in runs:
        records = found.to_dicts() if details else _plain_records(found.columns())
        items = list(map(_feature, records) if format == "geojson" else records)
        yield before + to_json(items)[1:-1]
        before = b","
    yield b"]}"


def _plain_records(columns: dict[str, list[Any]]) -> list[Record]:
    return records_of({name: columns[name] for name in _PLAIN_FIELDS if name in columns})


def _feature(record: Record) -> Record:
    point = {"type": "Point", "coordinates": [record["lon"], record["lat"]]}
    # The point of a whole region is only its office.
    geometry = None if record["precision"] in (None, "region") else point
    return {"type": "Feature", "geometry": geometry, "properties": record}
