"""One run's state: it does the steps that the cache lacks, and gathers what went wrong."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Future, as_completed, wait
from typing import Any, TypeVar

from tqdm import tqdm

from peppa_data import storage
from peppa_data.dataset.rows import ProblemRow
from peppa_data.errors import PeppaError, SourceError
from peppa_data.records import Problem
from peppa_data.runner.cache import Cache, Job, Result, fingerprint
from peppa_data.runner.executor import Executor
from peppa_data.storage import Place

K = TypeVar("K", bound=Hashable)
P = TypeVar("P", bound=tuple[Any, ...])
T = TypeVar("T")

_PASSING = {"crashed", "hung", "internal_error", "mfa_failed", "unreadable", "unreadable_media"}
"""Other faults stay until the file or the settings change."""


class Run:
    def __init__(self, cache: Cache, executor: Executor, progress: bool) -> None:
        self.cache = cache
        self.executor = executor
        self.stage = ""
        self.problems: list[ProblemRow] = []
        self.failed: set[str] = set()
        """The sources that cannot be built. No later step sees them."""
        self.partial: set[str] = set()
        """The sources that hold an episode which cannot be built, beside some that can."""
        self.done: dict[str, int] = {}
        """How many times each step really ran."""
        self.worth_repeating = False
        """Whether a step failed in a way that another try might not."""
        self.fingerprint = ""
        """Of every result so far."""
        self._progress = progress
        self._running: dict[Place, Future[PeppaError | None]] = {}

    def report(self, problems: Iterable[Problem], source: str = "", stage: str = "") -> None:
        self.problems += [
            ProblemRow(p.source or source, stage or self.stage, p.reason, p.detail)
            for p in problems
        ]

    def fail(self, source: str, error: SourceError) -> None:
        if source not in self.failed:
            self.failed.add(source)
            self.report([Problem(error.reason, error.detail)], source)

    def start(
        self,
        function: Callable[..., T],
        calls: Mapping[K, tuple[Any, ...]],
        *,
        shelf: str = "",
        gpu: bool = False,
        urgent: bool = False,
    ) -> dict[K, Result[T] | Job]:
        """Queue those calls of a step that are neither done nor queued, and do not wait.

        Unless they are urgent, they get only the workers that would otherwise stand idle.
        """
        jobs = [self.cache.job(function, arguments, shelf) for arguments in calls.values()]
        found = storage.each(
            lambda job: job if job.path in self._running else job.result() or job,
            jobs,
            self.cache.folder,
        )
        for job in found:
            if isinstance(job, Job) and job.path not in self._running:
                self._running[job.path] = self.executor.submit(job, gpu, urgent)
                name = shelf or function.__name__
                self.done[name] = self.done.get(name, 0) + 1
        return dict(zip(calls, found, strict=True))

    def attempt(
        self,
        function: Callable[..., T],
        calls: Mapping[K, tuple[Any, ...]],
        *,
        shelf: str = "",
        gpu: bool = False,
        then: Callable[[K, Result[T]], object] | None = None,
    ) -> tuple[dict[K, Result[T]], dict[K, SourceError]]:
        """Call a step once for each entry of `calls`, and give its results and its failures.

        `then` hears of each new result as soon as it is there.
        """
        found = self.start(function, calls, shelf=shelf, gpu=gpu, urgent=True)
        jobs = {self._running[j.path]: (key, j) for key, j in found.items() if isinstance(j, Job)}
        ended: dict[Place, Result[T] | SourceError] = {}
        for future in self._as_they_end(list(jobs), shelf or function.__name__):
            key, job = jobs[future]
            del self._running[job.path]
            ended[job.path] = outcome = self._outcome(job, future.result())
            if then and isinstance(outcome, Result):
                then(key, outcome)
        outcomes = {key: ended.get(each.path, each) for key, each in found.items()}
        results = {key: each for key, each in outcomes.items() if isinstance(each, Result)}
        self.fingerprint = fingerprint(self.fingerprint, list(results.items()))
        return results, {k: each for k, each in outcomes.items() if isinstance(each, SourceError)}

    def each(
        self, function: Callable[..., T], calls: Mapping[str, tuple[Any, ...]], *, shelf: str = ""
    ) -> dict[str, Result[T]]:
        """Call a step for each source that is still good. A failure drops that source."""
        good = {source: call for source, call in calls.items() if source not in self.failed}
        results, errors = self.attempt(function, good, shelf=shelf)
        for source, error in errors.items():
            self.fail(source, error)
        return results

    def parts(
        self, function: Callable[..., T], calls: Mapping[P, tuple[Any, ...]], **options: Any
    ) -> dict[P, Result[T]]:
        """As `attempt`, for keys that begin with a source. A failure drops that source."""
        results, errors = self.attempt(function, calls, **options)
        for (source, *_), error in errors.items():
            self.fail(source, error)
        return results

    def all(
        self, function: Callable[..., T], calls: Mapping[K, tuple[Any, ...]]
    ) -> dict[K, Result[T]]:
        """Call a step that no source is to blame for. A failure stops the run."""
        results, errors = self.attempt(function, calls)
        for error in errors.values():
            raise PeppaError(f"The {self.stage} stage failed. {error}")
        return results

    def once(self, function: Callable[..., T], *arguments: Any) -> Result[T]:
        """Call a step over the whole series."""
        return self.all(function, {"": arguments})[""]

    def settle(self) -> None:
        """Drop the jobs that were started ahead for a source which has failed since."""
        wait([future for future in self._running.values() if not future.cancel()])

    def _outcome(self, job: Job, error: PeppaError | None) -> Result[Any] | SourceError:
        if isinstance(error, SourceError):
            self.worth_repeating |= error.reason in _PASSING
            return error
        if result := not error and job.result():
            return result
        raise error or PeppaError(
            f"A worker's result is not in {self.cache.folder}. On a cluster, DATASET must be an "
            "s3:// address or a folder that all nodes share."
        )

    def _as_they_end(self, futures: list[Future[T]], name: str) -> Iterable[Future[T]]:
        label = name if name == self.stage else f"{self.stage}: {name.replace('_', ' ')}"
        return tqdm(
            as_completed(futures),
            label.ljust(24),
            len(futures),
            disable=not (self._progress and futures),
            bar_format="{desc} {bar:20} {n_fmt}/{total_fmt} [{elapsed}, {remaining} left]",
        )
