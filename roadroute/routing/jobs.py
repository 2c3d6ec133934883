"""Run a long job in chunks: on every core or on a cluster, with progress, and ready to stop."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from roadroute.errors import RoadrouteError
from roadroute.interrupts import heeding_ctrl_c
from roadroute.routing.engine import Engine

Result = TypeVar("Result")
Progress = Callable[[int, int], None]


@dataclass(frozen=True, kw_only=True)
class Job:
    """How to run a long job. Its results depend on none of this.

    Attributes
    ----------
    threads
        The default is one for each core.
    progress
        A function of (chunks done, chunks in all), or False for silence. By default a job that
        lasts shows a bar on a terminal.
    client
        A Dask client, to run on its cluster instead.
    """

    threads: int | None = None
    progress: Progress | bool = True
    client: Any = None

    @property
    def workers(self) -> int:
        if self.client:
            return max(sum(self.client.nthreads().values()), 1)
        if self.threads is not None and self.threads < 1:
            raise RoadrouteError(f"threads is {self.threads}: give 1 or more.")
        return self.threads or os.cpu_count() or 1

    def quiet(self) -> "Job":
        return replace(self, progress=False)

    def part(self, number: int, count: int) -> "Job":
        """One of several jobs in a row, whose progress is reported as that of the whole."""
        whole = self.progress
        if not callable(whole):
            return self
        return replace(
            self, progress=lambda done, total: whole(number * total + done, count * total)
        )

    def run(
        self, engine: Engine, work: Callable[..., Result], chunks: Sequence[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """Yield `work(engine, *chunk)` for each chunk, in order.

        Only a few chunks are under way at a time, which bounds both memory and the wait on Ctrl-C.
        """
        workers = self.workers
        with ExitStack() as stack:
            report = self._reporter(len(chunks), stack)
            if self.client:
                from roadroute.routing.cluster import Cluster

                submit = Cluster(self.client, engine).submit
            elif workers == 1 or len(chunks) == 1:
                for done, chunk in enumerate(chunks, 1):
                    with heeding_ctrl_c():
                        result = work(engine, *chunk)
                    yield result
                    report(done, len(chunks))
                return
            else:
                pool = stack.enter_context(ThreadPoolExecutor(workers))
                submit = lambda work, chunk: pool.submit(work, engine, *chunk)  # noqa: E731
                engine.solver()  # customize once, not in every thread
            waiting = deque(submit(work, chunk) for chunk in chunks[: workers + 1])
            stack.callback(lambda: [future.cancel() for future in waiting])
            for done in range(1, len(chunks) + 1):
                result = waiting.popleft().result()
                waiting.extend(submit(work, chunk) for chunk in chunks[done + workers :][:1])
                report(done, len(chunks))
                yield result

    def _reporter(self, total: int, stack: ExitStack) -> Progress:
        if callable(self.progress):
            return self.progress
        if not self.progress or total < 8:
            return lambda done, total: None
        from tqdm import tqdm

        look = "{percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} to go"
        bar = stack.enter_context(
            tqdm(total=total, delay=1, disable=None, leave=False, bar_format=look)
        )
        return lambda done, total: bar.update()


def spans(count: int, size: int) -> list[slice]:
    """Even slices of at most `size`; one, if there is nothing to slice."""
    parts = max(-(-count // size), 1)
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
