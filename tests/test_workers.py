import os
import signal

from codemods.workers import spread


def doubled(numbers):
    if 137 in numbers:
        os.kill(os.getpid(), signal.SIGKILL)
    return [2 * number for number in numbers]


def test_an_item_that_kills_its_worker_costs_only_itself():
    results = list(spread(doubled, range(400), workers=2, on_crash=lambda number: f"{number} died"))
    assert results == [2 * number if number != 137 else "137 died" for number in range(400)]
