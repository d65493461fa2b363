"""Running many cases on a few processes, in order."""

import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

from battery.limits import until_settled


def _timed(one_run, number, seed):
    started = time.process_time()
    return one_run(number, seed).assign(seconds=time.process_time() - started)


def seconds_taken(rows):
    return rows.groupby("seed")["seconds"].first().sum()


def settled(one_run, plans, workers):
    """For each plan, which has a case's number, its tally and its runs: the rows of the runs, and how they tally."""
    with ProcessPoolExecutor(workers) as processes, ThreadPoolExecutor(workers) as threads:
        processes.submit(int).result()  # so that the processes are forked before there are threads

        def settle(plan):
            number, tally, runs = plan
            return until_settled(partial(processes.map, partial(_timed, one_run, number)), tally, runs)

        yield from threads.map(settle, plans)
