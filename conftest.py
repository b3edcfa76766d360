"""What the examples in docstrings may take for granted, and which tests need an extra."""

from importlib.util import find_spec

import numpy as np
import pytest

import geoloc_rs as gl

NEEDS = {"transformer": "torch", "spacy_component": "spacy", "server": "fastapi"}


def pytest_ignore_collect(collection_path):
    """Some modules and tests cannot even be imported without their extra."""
    needed = NEEDS.get(collection_path.stem.removeprefix("test_"))
    return True if needed and not find_spec(needed) else None


def pytest_report_header():
    """Say what was left out, since tests that are not collected do not count as skipped."""
    missing = {name: needed for name, needed in NEEDS.items() if not find_spec(needed)}
    return [f"{name}: skipped, since {needed} is not installed" for name, needed in missing.items()]


@pytest.fixture(autouse=True)
def _example_setting(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        for line, needed in ("import dask", "dask"), ("from geoloc_rs.transformer", "torch"):
            if line in request.node.dtest.docstring:
                pytest.importorskip(needed)
        doctest_namespace.update(gl=gl, np=np)
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
