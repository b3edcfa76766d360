"""Races: our code and its peer, timed in one run, with the ratios printed at the end."""

import time

import pytest

_lines = []


@pytest.fixture
def race(benchmark):
    """`race(name, ours, peer=(call, scale))` times each at its best; `scale` extends a part run."""

    def run(name, ours, rounds=3, peer_rounds=1, **peers):
        result = benchmark.pedantic(ours, rounds=rounds)
        own = benchmark.stats["min"]
        line, results = f"{name}: {own:.4g} s", {}
        for peer, entry in peers.items():
            call, scale = entry if isinstance(entry, tuple) else (entry, 1)
            times = []
            for _ in range(peer_rounds):
                start = time.perf_counter()
                results[peer] = call()
                times.append((time.perf_counter() - start) * scale)
            benchmark.extra_info[peer] = min(times)
            line += f"; {peer} {min(times):.4g} s, {min(times) / own:.2f}x"
        _lines.append(line)
        return result, results

    return run


def pytest_terminal_summary(terminalreporter):
    for line in _lines:
        terminalreporter.write_line(line)
