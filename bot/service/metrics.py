"""What the running bot counts for its operator."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from storage.database import StorageUnavailable


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self.running: dict[str, bool] = {}
        self.storing = True
        ProcessCollector(registry=registry)
        self._events = Counter(
            "unbraid_events", "Events submitted by the platforms.", ["outcome"], registry=registry
        )
        self._seconds = Histogram(
            "unbraid_commit_seconds", "From submitting events to their commit.", registry=registry
        )
        self._running = Gauge(
            "unbraid_platform_running", "0 after a failure.", ["platform"], registry=registry
        )

    def set_running(self, platform: str, running: bool) -> None:
        self.running[platform] = running
        self._running.labels(platform).set(running)

    @contextmanager
    def committing(self, events: int) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        except Exception as error:
            self.storing &= not isinstance(error, StorageUnavailable)
            self._events.labels("refused").inc(events)
            raise
        if events:
            self.storing = True
            self._events.labels("committed").inc(events)
            self._seconds.observe(time.perf_counter() - started)
