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
        self._waiting = Gauge(
            "unbraid_events_waiting", "Events submitted and not yet committed.", registry=registry
        )
        self._running = Gauge(
            "unbraid_platform_running", "0 after a failure.", ["platform"], registry=registry
        )
        self.partitions = Gauge(
            "unbraid_partitions", "Partitions that this worker serves.", registry=registry
        )

    @contextmanager
    def while_running(self, connection: str) -> Iterator[None]:
        """A platform's connection, or the broker's."""
        self._set_running(connection, True)
        try:
            yield
        finally:
            self._set_running(connection, False)

    def _set_running(self, connection: str, running: bool) -> None:
        self.running[connection] = running
        self._running.labels(connection).set(running)

    @contextmanager
    def committing(self, events: int) -> Iterator[None]:
        started = time.perf_counter()
        self._waiting.inc(events)
        try:
            yield
        except Exception as error:
            self.storing &= not isinstance(error, StorageUnavailable)
            self._events.labels("refused").inc(events)
            raise
        finally:
            self._waiting.dec(events)
        if events:
            self.storing = True
            self._events.labels("committed").inc(events)
            self._seconds.observe(time.perf_counter() - started)
