"""The soak's users. Each takes a step at a time, and checks its replies."""

import re
import time
from collections import Counter
from contextlib import contextmanager
from itertools import cycle

import httpx

from benchmarks.examples import example_posts
from benchmarks.record_faults import Writer
from benchmarks.synthetic import gas_table

CLEARED = "no_danger_indicated"
RECORD_FAULTS = {"record_unreadable", "record_unwritable"}
STORES = re.compile(r"/record/\w+(/file)?")
GETS = [
    "/",
    "/docs",
    "/fields",
    "/words",
    "/setup",
    "/health/live",
    "/health/ready",
    "/metrics",
    "/models",
    "/models/gas-content",
    "/models/gas-content/report",
    "/models/gas-content/versions",
    "/profile/gas-pressure",
    "/map/gas-pressure",
    "/train/jobs",
    "/board",
    "/board?format=html",
    "/board?format=xlsx",
    "/board/face?face=1001",
    "/record/face",
    "/record/face?format=xlsx",
    "/record/points",
    "/record/places",
]


class Unavailable(Exception):
    """The record is down, and the reply said so."""


class Service:
    """Each request has a connection of its own, so that it may reach either worker."""

    def __init__(self, url, key):
        limits, self.key = httpx.Limits(max_keepalive_connections=0), key
        options = {"headers": {"X-API-Key": key}, "timeout": 120, "trust_env": False}
        self.client = httpx.Client(base_url=url, limits=limits, **options)
        self.counts, self._outages = Counter(), []

    @contextmanager
    def outage(self):
        self._outages.append(span := [time.monotonic(), float("inf")])
        yield
        span[1] = time.monotonic()

    def ask(self, method, path, **content):
        return self.checked(lambda: self.client.request(method, path, **content))

    def checked(self, send):
        """Only while the database is down may a request fail, and then only by saying so."""
        start, reply, end = time.monotonic(), send(), time.monotonic()
        if reply.status_code == 503 and any(a <= end and start <= b for a, b in self._outages):
            assert reply.json()["error"]["code"] in RECORD_FAULTS, reply.text
            self.counts["refused while the database was down"] += 1
            raise Unavailable
        assert reply.is_success, f"{reply.url}: {reply.text[:500]}"
        return reply


def technician(service, writer: Writer):
    def step():
        service.checked(lambda: writer.send(service.client))
        time.sleep(0.2)

    return step


def dispatcher(service):
    """Enters danger at a clear face, and withdraws it. The very next polls must show each."""
    hole = {"seam": "13-1", "face": "2001", "date": "2005-01-01", "cycle": 1, "chainage_m": 0}
    hole |= {"first_cycle": True, "hole_depth_m": 10, "k1": 0.2, "cuttings_kg_m": 3}
    first = [hole | {"hole": number} for number in (1, 2, 3)]
    second = [each | {"cycle": 2, "date": "2005-01-02", "first_cycle": False} for each in first]
    service.ask("POST", "/record/face", json={"rows": first + second})
    seen = {}

    def verdicts():
        for _ in range(3):
            etag = {"If-None-Match": seen["etag"]} if seen else {}
            reply = service.client.get("/board", headers=etag)
            if reply.status_code != 304:
                reply = reply if reply.is_success else service.ask("GET", "/board")
                faces = {face["face"]["face"]: face for face in reply.json()["faces"]}
                seen.update(etag=reply.headers["etag"], verdict=faces["2001"]["verdict"])
            yield seen["verdict"]

    def step():
        """After an outage it begins again, and its row is then taken for a retry."""
        danger = second[0] | {"hole": 4, "k1": 0.9}
        (entry,) = service.ask("POST", "/record/face", json={"rows": [danger]}).json()["ids"]
        assert set(verdicts()) == {"danger"}, "a stale green"
        service.ask("POST", f"/record/entries/{entry}/void", json={"reason": "A trial"})
        assert set(verdicts()) == {CLEARED}, "a stale red"
        service.counts["dangers seen at once"] += 1

    return step


def trainer(service):
    ledger, jobs = gas_table(200).to_csv(index=False).encode(), []

    def step():
        if not jobs:
            jobs.append(service.ask("POST", "/train/gas-content/file", files={"file": ledger}))
        time.sleep(1)
        job = service.ask("GET", f"/train/jobs/{jobs[0].json()['id']}").json()
        if job["status"] != "running":
            assert job["status"] == "succeeded", job
            service.counts["trainings"] += 1
            jobs.clear()

    return step


def newcomer(service):
    """Sends every example in turn. Those of the record are only tried, and store nothing."""
    posts = example_posts(service.ask("GET", "/openapi.json").json())
    requests = [("GET", path, {}) for path in GETS] + [
        ("POST", path + "?dry_run=true" * bool(STORES.fullmatch(path)), body)
        for path, body in posts
        if not ("{" in path or path.startswith(("/train", "/models")))
    ]
    for method, path, body in requests:  # so that a wrong one is found before the load begins
        service.ask(method, path, **body)
    turns = cycle(enumerate(requests, 1))

    def step():
        number, (method, path, body) = next(turns)
        service.ask(method, path, **body)
        service.counts[f"rounds of {len(requests)} valid requests"] += number == len(requests)

    return step
