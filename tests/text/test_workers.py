"""Large batches go to worker processes, wherever the caller runs."""

import os
import subprocess
import sys

import pytest

# No `__main__` guard, and a `unidic` that was installed but never downloaded.
SCRIPT = """
import os, signal
import numpy as np
import geoloc_rs as gl

signal.alarm(100)
posts = [f"{n}日、札幌で雪。" + " -" * 500 for n in range(1100)]
vectorizer = gl.Vectorizer(n_jobs=1)
expected = vectorizer.fit_transform(posts)
model = gl.DSMPA(n_steps=100, n_jobs=2).fit(expected, np.arange(len(posts)) % 3)

def check(stage):
    X = vectorizer.set_params(n_jobs=2).transform(posts)
    assert not (X != expected).nnz and len(model.predict(X)) == len(posts)
    assert gl.locate("札幌なう").region == "北海道"
    print(stage, flush=True)

check("before")
if (child := os.fork()) == 0:
    signal.alarm(20)
    check("child")
    os._exit(0)
os.waitpid(child, 0)
check("after")
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_predict_fork_predict_in_a_plain_script(tmp_path):
    (tmp_path / "unidic.py").write_text("DICDIR = 'nowhere'")
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    with (tmp_path / "stages").open("w") as stages:  # A pipe would wait for every worker.
        subprocess.run([sys.executable, tmp_path / "script.py"], stdout=stages, check=True)
    assert (tmp_path / "stages").read_text().split() == ["before", "child", "after"]


LATE = """
import sys, threading
from geoloc_rs import Locator, load

model = Locator(features=["char", "word"]).fit(["札幌は雪", "那覇は晴れ"] * 2, [1, 47] * 2)
model.save(sys.argv[1])

def late():
    threading.main_thread().join()
    print(set(load(sys.argv[1]).set_params(n_jobs=2).predict(["札幌は雪"] * 2000)) == {1})

threading.Thread(target=late).start()
"""


def test_a_thread_that_outlives_the_main_one_still_gets_answers(tmp_path):
    assert subprocess.check_output([sys.executable, "-c", LATE, tmp_path / "m"]).strip() == b"True"
