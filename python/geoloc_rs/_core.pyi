from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.weights import Rule, Stream, Weights
from geoloc_rs.support.arrays import Floats

_Numbers = NDArray[np.uint32]
_Positions = NDArray[np.uintp]
_Report = Callable[[int], None]
# Words or characters, the shortest and longest n-gram, and whether contacts are kept.
_Settings = tuple[bool, int, int, bool]
# For each run of texts: the rows' lengths, the columns and the values.
_Blocks = list[tuple[_Numbers, _Numbers, Floats]]

COUNTRY_PRIOR: float
FEATURES: list[str]
MATCH_FIELDS: list[str]
ROLE_CUES: int
TEXT_FIELDS: list[str]
ROLES: list[str]
TAGS: list[str]
VERSION: str

def guess_encoding(start: bytes) -> str | None: ...
def cores() -> int: ...
def stride(classes: int) -> int: ...
def is_canonical(rows: Rows) -> bool: ...
def canonicalize(bounds: NDArray[np.uintp], columns: _Numbers, values: Floats) -> None: ...
def sample(stream: Stream, count: int) -> NDArray[np.uintp]: ...
def train(
    weights: Weights,
    rows: Rows,
    stream: Stream,
    rule: Rule,
    steps: int,
    threads: int,
    report: _Report | None,
) -> float: ...
def pitch(height: int) -> int: ...
def gram(rows: Rows, gram: Floats, threads: int, report: _Report | None) -> None: ...
def totals(
    rows: Rows, chosen: _Positions, labels: NDArray[np.uint16], classes: int
) -> tuple[_Positions, _Numbers, Floats]: ...
def bayes(totals: Rows, weights: Floats) -> None: ...
def bayes_score(rows: Rows, chosen: _Positions, totals: Rows) -> Floats: ...
def score(
    rows: Rows, weights: Floats, classes: int, threads: int, chosen: _Positions | None = None
) -> Floats: ...
def normalize(texts: list[str], contacts: bool, threads: int) -> list[str]: ...
def read_wikipedia(
    dumps: list[str],
    shinra: str | None,
    addresses: list[tuple[str, int]],
    threads: int,
    report: Callable[[int], None],
) -> list[tuple[str, str, list[int], bool, float, float, int, list[tuple[str, int]]]]: ...

class Dual:
    def __new__(cls, height: int, classes: int) -> Dual: ...
    def train(
        self,
        gram: Floats,
        scores: Floats,
        stream: Stream,
        rule: Rule,
        steps: int,
        report: _Report | None,
    ) -> float: ...
    def score(self, gram: Floats, examples: _Positions, scores: Floats) -> None: ...
    def expand(self, rows: Rows, part: str, lanes: _Positions, weights: Floats) -> None: ...

class Census:
    def __new__(cls, texts: list[str], settings: _Settings, threads: int) -> Census: ...
    def frequencies(self) -> _Numbers: ...
    def spell(self, numbers: _Numbers) -> str: ...
    def matrix(self, numbers: _Numbers, weights: Floats | bool) -> _Blocks: ...

class Vocabulary:
    def __new__(cls, lines: str) -> Vocabulary: ...
    def matrix(
        self, texts: list[str], settings: _Settings, weights: Floats | bool, threads: int
    ) -> _Blocks: ...

class Names:
    def __new__(cls, lines: str) -> Names: ...
    def of_line(self) -> _Numbers: ...
    def find(self, text: str) -> int | None: ...

class Dialect:
    def __new__(
        cls, contexts: list[str], groups: list[tuple[str, int, int, int | None]]
    ) -> Dialect: ...
    def find(self, texts: list[str], threads: int) -> NDArray[np.uint32]: ...

class Roles:
    def __init__(
        self, sides: list[list[str]], joints: list[str], rules: list[tuple[int, int, int]]
    ) -> None: ...

class Linker:
    def __new__(
        cls, names: Names, roles: Roles, dialect: Dialect, tags: bytes, tables: dict[str, Any]
    ) -> Linker: ...
    def link(
        self,
        texts: list[str],
        tag: Callable[[list[str]], list[str]],
        threads: int,
        trace: bool = False,
    ) -> dict[str, NDArray[Any]]: ...
