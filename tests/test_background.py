"""Jobs that run side by side."""

import pytest

from geoloc_rs.support.background import shared_out, side_by_side


@pytest.mark.parametrize("threads", [1, 2, 9])
def test_results_come_in_the_order_of_the_jobs(threads):
    sizes = [50_000, 3, 20_000, 0, 7]
    expected = [size * (size - 1) // 2 for size in sizes]
    assert shared_out(lambda size: sum(range(size)), sizes, threads) == expected


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_an_error_ends_the_running_jobs_and_starts_no_more(error):
    def endless(report):
        while True:
            report(1)

    def failing(_):
        raise error

    started = []
    with pytest.raises(error):
        side_by_side([endless, failing, started.append], 2, lambda _: None)
    assert not started
