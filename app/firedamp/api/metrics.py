"""Prometheus metrics. With several workers, they meet in PROMETHEUS_MULTIPROC_DIR."""

import os
from functools import cache

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from firedamp.results import outcome_codes
from firedamp_models.assessment import Assessment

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

    def count(self, assessment: Assessment) -> None:
        a, labels = assessment, (assessment.model.task.value, assessment.model.card["name"])
        names, codes = outcome_codes(a)
        answered = np.delete(codes, list(a.errors)) if a.errors else codes
        for name, rows in zip(names, np.bincount(answered).tolist(), strict=False):
            self._outcomes(*labels, name).inc(rows)
        imputed = np.count_nonzero(a.imputed.any(axis=1)) if a.rows.has_gaps else 0
        self._imputed(*labels).inc(int(imputed))
        self._outside(*labels).inc(int(np.count_nonzero(a.modelled & ~a.in_domain)))

    def exposition(self, faults: int) -> bytes:
        self._faults.set(faults)
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return generate_latest(registry)
