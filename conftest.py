"""What the examples in docstrings may take for granted, and which tests need an extra."""

from importlib.util import find_spec

import numpy as np
import pytest

import geoloc_rs as gl


def pytest_ignore_collect(collection_path):
    """The transformer's modules and tests cannot even be imported without PyTorch."""
    return True if collection_path.name == "transformer" and not find_spec("torch") else None


def pytest_report_header():
    """Say what was left out, since tests that are not collected do not count as skipped."""
    return [] if find_spec("torch") else ["transformer: skipped, since its extra is not installed"]


@pytest.fixture(autouse=True)
def _example_setting(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        for line, needed in ("import dask", "dask"), ("from geoloc_rs.transformer", "torch"):
            if line in request.node.dtest.docstring:
                pytest.importorskip(needed)
        doctest_namespace.update(gl=gl, np=np)
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
