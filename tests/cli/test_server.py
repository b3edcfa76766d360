"""`geoloc-rs serve`, over a socket on 127.0.0.1."""

import json
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import fields
from http.client import HTTPConnection
from urllib.parse import quote

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs.server import MOST_BYTES, MOST_CHARACTERS

TEXTS = ["🐻金沢駅に着いた", "パリに着いた", "ねむい", "", "札幌駅から小樽駅へ", "府中なう"]


def port_of(process):
    line = process.stderr.readline().decode()
    return int(re.fullmatch(r"listening on http://127\.0\.0\.1:(\d+);.*\s*", line)[1])


@pytest.fixture(scope="module")
def port():
    command = [sys.executable, "-m", "geoloc_rs", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            yield port_of(process)
        finally:
            process.terminate()
        assert process.stderr.read() == b""


def ask(port, path, body=None, headers=()):
    body = json.dumps(body).encode() if isinstance(body, dict) else body
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, dict(headers))
        reply = connection.getresponse()
        return reply.status, json.loads(reply.read())


def locate_all(port, texts, query=""):
    status, reply = ask(port, f"/locate{query}", {"texts": texts})
    assert status == 200, reply
    return reply["results"]


def test_the_answers_are_those_of_locate_json(port, run):
    expected = list(map(json.loads, run("locate", "--json", *TEXTS).out.splitlines()))
    assert [ask(port, f"/locate?text={quote(text)}")[1] for text in TEXTS] == expected
    assert locate_all(port, TEXTS, "?details=true") == expected
    for plain, whole in zip(locate_all(port, TEXTS), expected, strict=True):
        assert plain.items() <= whole.items()
        assert whole.keys() - plain.keys() == {"text", "mentions", "reasons", "ranking"}


@given(st.lists(st.none() | st.text(max_size=20) | st.sampled_from(TEXTS), max_size=8))
def test_any_texts_get_an_answer_each(port, texts):
    answers = locate_all(port, texts, "?details=true")
    assert [each["text"] for each in answers] == [text or "" for text in texts]
    assert [each["region"] for each in answers] == gl.locate(texts).columns()["region"]


def test_a_batch_of_many_runs_keeps_its_order(port):
    texts = [*TEXTS * 3000, "那覇空港に着いた。".ljust(MOST_CHARACTERS, "あ")]
    regions = [each["region"] for each in locate_all(port, texts)]
    assert regions == gl.locate(texts).columns()["region"]


def test_geojson_has_longitude_first_and_no_point_for_no_answer(port):
    _, collection = ask(port, "/locate?format=geojson&details=true", {"texts": TEXTS})
    assert collection["type"] == "FeatureCollection"
    station, _, unknown, *_ = collection["features"]
    assert station["geometry"]["coordinates"] == pytest.approx([136.65, 36.58], abs=0.01)
    assert unknown["geometry"] is None
    region = ask(port, f"/locate?format=geojson&text={quote('石川県で大雪')}")[1]
    assert region["geometry"] is None
    assert station["properties"]["radius_km"] < 2 < region["properties"]["radius_km"]
    assert ask(port, f"/locate?format=geojson&text={quote(TEXTS[0])}")[1] == station


def test_fifty_clients_get_the_answers_of_one(port):
    def client(number):
        texts = [f"{name}に来た" for name in gl.prefectures().names[number % 47 :]]
        return ask(port, f"/locate?text={quote(texts[0])}"), locate_all(port, texts * 5)

    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(client, range(50))) == list(map(client, range(50)))


def test_replies_follow_the_description(port):
    _, description = ask(port, "/openapi.json")
    schemas = description["components"]["schemas"]
    for name, kind in ("Answer", gl.Location), ("Mention", gl.Mention):
        assert list(schemas[name]["properties"]) == [each.name for each in fields(kind)]
        schemas[name]["additionalProperties"] = False
    requests = [(f"/locate?text={quote(text)}", None) for text in TEXTS]
    requests += [(f"/locate?details={flag}", {"texts": TEXTS}) for flag in ("true", "false")]
    for path, body in [*requests, ("/health", None), ("/locate", None), ("/locate", b"[")]:
        status, reply = ask(port, path, body)
        operation = description["paths"][path.split("?")[0]]["get" if body is None else "post"]
        content = operation["responses"]["200" if status == 200 else "4XX"]["content"]
        jsonschema.validate(reply, content["application/json"]["schema"] | description)


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/locate", None, 422, "query.text: Field required"),
        ("/locate?text=a&format=xml", None, 422, "'json' or 'geojson'"),
        (f"/locate?text={quote('札幌', encoding='cp932')}", None, 422, "UTF-8"),
        ("/locate", b"", 422, "Invalid JSON"),
        ("/locate", '{"texts": ["札幌"]}'.encode("cp932"), 422, "Invalid JSON"),
        ("/locate", {"texts": ["\ud83d"]}, 422, "Invalid JSON"),
        ("/locate", {"text": "札幌"}, 422, "texts: Field required"),
        ("/locate", {"texts": "札幌"}, 422, "texts: Input should be a valid array"),
        ("/locate", {"texts": ["札幌", 1, 2]}, 422, "texts.1: Input should be a valid string"),
        ("/locate", {"texts": [], "by": []}, 422, "by: Extra inputs"),
        ("/locate", {"texts": ["a" * (MOST_CHARACTERS + 1)]}, 422, "at most 100000 characters"),
        ("/locate?text=a&near=13", None, 422, "not 'near'"),
        ("/locate?text=a&text=b", None, 422, "each parameter once"),
        ("/locate?detail=true", {"texts": []}, 422, "expected 'details', 'format', not 'detail'"),
        ("/docs", None, 404, "Not Found"),
    ],
)
def test_bad_input_is_refused_with_its_cause(port, path, body, status, cause):
    got, reply = ask(port, path, body)
    assert got == status
    assert cause in reply["detail"]
    assert len(reply["detail"]) < 200


def test_too_large_a_body_is_refused_with_or_without_its_length(port):
    announced = ask(port, "/locate", b"", {"Content-Length": str(MOST_BYTES + 1)})
    assert announced == (413, {"detail": "a body holds at most 10,000,000 bytes; split the texts"})
    assert ask(port, "/locate", iter([b" " * (MOST_BYTES + 1)])) == announced


def test_a_client_may_leave_halfway(port):
    body = json.dumps({"texts": TEXTS * 5000}).encode()
    for sent in body[:100], body:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("POST", "/locate", sent, {"Content-Length": str(len(body))})
    assert ask(port, "/health") == (200, {"status": "ok", "version": gl.__version__})


def test_it_takes_the_locators_options_and_logs_no_text(start):
    process = start("serve", "--port", 0, "--near", "広島県")
    assert ask(port_of(process), f"/locate?text={quote('府中なう')}")[1]["region"] == "広島県"
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=30)
    assert (process.returncode, out, err.strip()) == (130, b"", b"")


def test_a_port_in_use_is_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in run("serve", "--port", taken.getsockname()[1]).error
