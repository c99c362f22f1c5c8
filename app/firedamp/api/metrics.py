"""Prometheus metrics. With several workers, they meet in PROMETHEUS_MULTIPROC_DIR."""

import os
from collections.abc import Iterator
from functools import cache, reduce
from operator import or_

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from firedamp.record.board_view import BoardView
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import Assessment
from firedamp_models.assessments.modelled import Modelled

SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(
                f"firedamp_{name}", meaning, ("task", "model", *labels), registry=registry
            )

        latency = Histogram(
            "firedamp_request_seconds",
            "Time to answer a request",
            ("route", "status"),
            buckets=SECONDS,
            registry=registry,
        )
        # Labels come from routes and the store, so these caches stay small.
        self._latency = cache(latency.labels)
        self._outcomes = cache(counter("predictions", "Rows answered", "verdict").labels)
        self._imputed = cache(counter("imputed", "Rows answered with an imputed factor").labels)
        self._outside = cache(counter("out_of_domain", "Rows answered out of domain").labels)
        self._faults = Gauge(
            "firedamp_store_faults",
            "Faults in the model store",
            registry=registry,
            multiprocess_mode="mostrecent",
        )

    def time(self, route: str, status: int, seconds: float) -> None:
        self._latency(route, status).observe(seconds)

    def count(self, task: str, name: str, answer: Answer) -> None:
        codes, found = answer.outcome_codes, answer.assessment
        if answer.stricter:
            codes = np.array(answer.merged(lambda own: own.outcome_codes.tolist()))
        answered = np.delete(codes, list(answer.errors)) if answer.errors else codes
        for outcome, rows in zip(found.outcomes, np.bincount(answered).tolist(), strict=False):
            _add(self._outcomes(task, name, outcome), rows)
        if isinstance(found, Modelled):
            imputed = np.count_nonzero(reduce(or_, found.imputed.values())) if found.imputed else 0
            _add(self._imputed(task, name), int(imputed))
            outside = 0
            if found.in_domain is not found.modelled:
                outside = int(np.count_nonzero(found.modelled ^ found.in_domain))
            _add(self._outside(task, name), outside)

    def exposition(self, faults: int) -> bytes:
        self._faults.set(faults)
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return generate_latest(registry)


def of_the_board(board: BoardView | None) -> bytes:
    """Counted at each scrape, so every worker gives the same. With no board there are no counts."""
    registry = CollectorRegistry()

    class Counts(Collector):
        def collect(self) -> Iterator[GaugeMetricFamily]:
            yield GaugeMetricFamily("firedamp_board_up", "The board can be given", bool(board))
            if board:
                faces = GaugeMetricFamily(
                    "firedamp_faces", "Faces on the board", labels=["verdict"]
                )
                for verdict in Assessment.outcomes:
                    faces.add_metric([verdict], sum(f["verdict"] == verdict for f in board.faces))
                yield faces
                yield GaugeMetricFamily(
                    "firedamp_pending_entries", "To settle", board.pending_count
                )

    registry.register(Counts())
    return generate_latest(registry)


def _add(counter: Counter, rows: int) -> None:
    if rows:  # most are zero, and each takes a lock
        counter.inc(rows)
