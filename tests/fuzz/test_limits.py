"""Input that asks for too much is refused, in a process whose memory is capped."""

import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import geoloc_rs as gl
from geoloc_rs.io import archive

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and fork")

HEADROOM = 2**28
# Each job runs in a fork, so that one import serves them all and a crash spoils only its own.
RUNNER = f"""
import json, os, resource, signal
import numpy as np, psutil
from scipy import sparse
from geoloc_rs import DSMPA, load, locate, search

def hollow(kind):
    X = kind((3, 3))
    X.indptr = np.array([0, 50_000_000, 0, 0], np.int32)
    return X

for name, job in json.loads(input()).items():
    if os.fork() == 0:
        signal.alarm(60)
        cap = psutil.Process().memory_info().vms + {HEADROOM}
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        try:
            outcome = repr(eval(job))
        except Exception as error:
            outcome = f"{{type(error).__name__}}: {{error}}"
        print(json.dumps([name, outcome]), flush=True)
        os._exit(0)
    os.wait()
"""
WIDE = "sparse.eye_array(47, {}, format='csr'), range(47)"
JOBS = {
    "zeros": ("load('zeros')", "ValueError: .*GB is free"),
    "false size": ("load('false size')", "ValueError: .*damaged"),
    "false size in bzip2": ("load('false size in bzip2')", "ValueError"),
    "swelling JSON": ("load('swelling JSON')", "ValueError"),
    "nested JSON": ("load('nested JSON')", "ValueError"),
    "hollow totals": ("load('hollow totals')", "ValueError"),
    "hollow CSR": ("DSMPA().fit(hollow(sparse.csr_array), range(3))", "ValueError"),
    "hollow CSC": ("DSMPA().fit(hollow(sparse.csc_array), range(3))", "ValueError"),
    "wide fit": (f"DSMPA().fit({WIDE.format(2**22)})", "MemoryError: .*min_df"),
    "search with room for few fits": (
        f"search(*({WIDE.format(160_000)}) * 2, n_steps=[1000], n_jobs=2).score",
        "1.0",
    ),
    "run of numerals": ("locate('港区芝' + '二' * 2_000_000).status", "'(located|unknown)'"),
    "run of 丁目": ("locate('港区芝' + '一丁目' * 80_000).status", "'(located|unknown)'"),
    "run of 番": ("locate('港区芝' + '一番' * 200_000).status", "'(located|unknown)'"),
    "long text": ("locate('a' * 100_000_001)", "ValueError: .*limit"),
}


def write_member(path, chunk, count, method=zipfile.ZIP_DEFLATED, claimed=None):
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as file:
        with file.open("geoloc.json", "w") as member:
            for _ in range(count):
                member.write(chunk)
        if claimed:
            file.getinfo("geoloc.json").file_size = claimed


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder, megabyte = tmp_path_factory.mktemp("limits"), bytes(2**20)
    write_member(folder / "zeros", megabyte, 1, claimed=2**31)
    write_member(folder / "false size", megabyte, 300, claimed=100)
    write_member(folder / "false size in bzip2", megabyte, 300, zipfile.ZIP_BZIP2, claimed=100)
    write_member(folder / "swelling JSON", b"[" + b"[]," * 2**24, 1)
    write_member(folder / "nested JSON", b"[" * 2**20, 1)

    gl.Locator(features="char").fit(["雪だ", "雪だね"], [1, 47]).save(folder / "hollow totals")
    state = archive.load(folder / "hollow totals", "model")
    totals = state["model"]["sources"]["char"]["totals"]
    totals[2] = np.zeros_like(totals[2])
    totals[2][1] = 50_000_000
    archive.save(folder / "hollow totals", "model", state)

    jobs = json.dumps({name: job for name, (job, _) in JOBS.items()})
    output = subprocess.check_output(
        [sys.executable, "-c", RUNNER], input=jobs, text=True, cwd=folder
    )
    return dict(map(json.loads, output.splitlines()))


@pytest.mark.parametrize("name", JOBS)
def test_under_a_memory_cap(outcomes, name):
    outcome = outcomes.get(name, "the process died")
    assert re.match(JOBS[name][1], outcome), outcome
