"""What only a process of its own can show: peak memory, Ctrl-C and a lack of cores."""

import json
import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and sends signals")

PEAK = """
import json, re
from pathlib import Path
import numpy as np
from scipy import sparse
from geoloc_rs import DSMPA

def memory(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1])

def measure(rows, width, length, classes, value, index):
    rng = np.random.default_rng(0)
    X = sparse.csr_array((rows, width))
    X.data = np.ones(rows * length, value)
    X.indices = rng.integers(width, size=rows * length, dtype=index)
    X.indptr = np.arange(rows + 1, dtype=index) * length
    y = rng.integers(classes, size=rows)
    Path("/proc/self/clear_refs").write_text("5")
    before = memory("VmRSS")
    weights = DSMPA(n_steps=rows).fit(X, y).coef_
    allowed = X.data.nbytes + X.indices.nbytes + X.indptr.nbytes + 3 * weights.nbytes
    # A row's label, its place among its class's, and a wider index pointer.
    return memory("VmHWM") - before, allowed + 10 * rows

DSMPA(n_steps=1).fit(np.eye(2), [0, 1])
print(json.dumps({name: measure(*shape) for name, shape in json.loads(input()).items()}))
"""
# Rows, columns, entries a row, classes, and the types of the values and the indices.
SHAPES = {
    "wide": (20_000, 100_000, 100, 47, "f4", "i4"),
    "wide in 64 bits": (20_000, 100_000, 100, 47, "f8", "i8"),
    "tall and narrow": (600_000, 50, 8, 47, "f4", "i4"),
    "tall and narrow in 64 bits": (600_000, 50, 8, 47, "f8", "i8"),
}


@pytest.fixture(scope="module")
def peaks():
    # A fixed threshold, or glibc would keep what one fit frees and hide the next one's peak.
    command = ["env", "MALLOC_MMAP_THRESHOLD_=131072", sys.executable, "-c", PEAK]
    return json.loads(subprocess.check_output(command, input=json.dumps(SHAPES), text=True))


@pytest.mark.parametrize("shape", SHAPES)
def test_fit_peaks_at_a_copy_of_x_and_three_weight_matrices(peaks, shape):
    peak, allowed = peaks[shape]
    assert peak <= allowed + 2**22  # Huge pages round each array up.


ENDLESS = """
import signal
import numpy as np
from geoloc_rs import DSMPA, search

signal.alarm(120)  # Ends this process if the test fails.
signal.signal(signal.SIGINT, signal.default_int_handler)
X, y = np.random.default_rng(0).random((200, 30)), np.arange(200) % 5
DSMPA(n_steps=1).fit(X, y)
for job in lambda: DSMPA(n_steps=10**12).fit(X, y), lambda: search(X, y, X, y, n_steps=[10**12]):
    try:
        print("started", flush=True)
        job()
    except KeyboardInterrupt:
        print("stopped", flush=True)
"""


def test_ctrl_c_stops_a_fit_and_a_search_within_a_second():
    command = [sys.executable, "-c", ENDLESS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        for _ in "fit", "search":
            assert child.stdout.readline() == "started\n"
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            sent = time.monotonic()
            assert child.stdout.readline() == "stopped\n"
            assert time.monotonic() - sent < 1
    assert child.returncode == 0


ONE_CORE = """
import os
import numpy as np
from geoloc_rs import DSMPA
from geoloc_rs.linear.learner import Learner

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
Learner.prefers_dual = lambda *_: False
X, y = np.random.default_rng(0).random((300, 400)), np.arange(300) % 47
models = [DSMPA(n_steps=100_000, random_state=0, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2)]
print(np.array_equal(models[0].coef_, models[1].coef_))
"""


def test_two_threads_on_one_core_hand_over_to_one_and_give_the_same_model():
    output = subprocess.check_output([sys.executable, "-c", ONE_CORE], text=True)
    assert output == "True\n"
