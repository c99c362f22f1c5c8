"""Kills under concurrent writers, and a full disk. No acknowledged entry may be lost or doubled,
and no request half stored.

python -m benchmarks.record_faults SMALL_FOLDER

SMALL_FOLDER is on a disk of its own, which this fills. With TEST_POSTGRESQL set, the records are
on that server, whose data should then be on that disk.
"""

import random
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.record import POSTGRESQL, new_database, reading, run
from benchmarks.servers import running
from benchmarks.synthetic import firedamp
from firedamp.record.kinds import FACES
from firedamp.record.location import Location
from firedamp.record.record import Record

WRITERS = 4


class Writer:
    """Sends one face's tests in turn, each until it is acknowledged."""

    def __init__(self, face, key):
        self.face, self.key, self.acknowledged, self.retries = face, key, [], 0

    def send(self, client):
        cycle = len(self.acknowledged)
        rows = [reading((3 * cycle + hole) * WRITERS + self.face, WRITERS) for hole in range(3)]
        headers = {"X-API-Key": self.key}
        headers |= {"Idempotency-Key": f"{self.face}-{cycle}"} if self.face % 2 else {}
        reply = client.post("/record/face", json={"rows": rows}, headers=headers)
        if reply.status_code == 201:
            self.acknowledged.append(reply.json()["ids"])
            self.retries += reply.json()["added"] == 0
        return reply

    def until_it_dies(self, url):
        with suppress(httpx.TransportError), httpx.Client(base_url=url, trust_env=False) as client:
            while True:
                self.send(client).raise_for_status()


def check(place, writers):
    """Returns how many entries there are."""
    with closing(Record(Location(place))) as record:
        rows, tests = record.rows(FACES), defaultdict(list)
    for row in (row for row in rows if int(row["face"]) - 1001 < WRITERS):
        tests[int(row["face"]) - 1001, int(row["cycle"]) - 1].append(row["record_entry"])
    assert set(Counter(map(len, tests.values()))) <= {3}, "a request is doubled or half stored"
    for writer in writers:
        for cycle, ids in enumerate(writer.acknowledged):
            assert tests[writer.face, cycle] == ids, "an acknowledged entry is lost"
    return len(rows)


def serving(place, workers):
    def command(port):
        return firedamp("serve", "--port", port, "--record", place, "--workers", workers)

    return running(command, "/predict/outburst", {"gas_pressure_mpa": 1})


def writers_of(place):
    key = run("keys", "add", "shift", "--role", "technician", "--record", place).decode().strip()
    return [Writer(face, key) for face in range(WRITERS)]


def kills(place, count=50, workers=2):
    writers, chance = writers_of(place), random.Random(0)

    def acknowledged():
        return sum(len(writer.acknowledged) for writer in writers)

    for _ in range(count):
        with ThreadPoolExecutor(WRITERS) as threads, serving(place, workers) as server:
            enough = acknowledged() + chance.randint(8, 60)
            sending = [threads.submit(writer.until_it_dies, server.url) for writer in writers]
            while acknowledged() < enough and not any(each.done() for each in sending):
                time.sleep(0.01)
        for each in sending:  # leaving `serving` has killed the server
            each.result()
        stored = check(place, writers)
    retried = sum(writer.retries for writer in writers)
    print(f"{count} kills: {stored} entries; {retried} requests were stored, cut off and retried")
    return stored


@contextmanager
def filled(folder):
    with (folder / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
        while True:
            ballast.write(bytes(4096))
    try:
        yield
    finally:
        (folder / "ballast").unlink()


def full_disk(place, fill):
    """`fill(server)` takes the room away, and then gives it back."""
    writers = writers_of(place)
    with serving(place, 1) as server:
        assert all(writer.send(server.client).status_code == 201 for writer in writers)
        with fill(server):
            refusals = Counter()
            for turn in range(20_000):
                reply = writers[turn % WRITERS].send(server.client)
                if reply.status_code != 201:
                    refusals[reply.status_code, reply.json()["error"]["code"]] += 1
                if refusals.total() == 20:
                    break
            assert refusals.keys() == {(503, "record_unwritable")}, refusals
            board = server.client.get("/board", headers={"X-API-Key": writers[0].key})
            cycles = [face["last_test"]["cycle"] for face in board.json()["faces"]]
            assert cycles == [len(writer.acknowledged) for writer in writers]
        assert all(writer.send(server.client).status_code == 201 for writer in writers)
    print(f"A full disk: 20 refusals, and then it went on; {check(place, writers)} entries")


if __name__ == "__main__":
    with ExitStack() as stack:
        small = Path(sys.argv[1])

        def place_in(folder):
            return stack.enter_context(new_database()) if POSTGRESQL else folder / "record.sqlite"

        full_disk(place_in(small), lambda server: filled(small))
        kills(place_in(Path(stack.enter_context(TemporaryDirectory()))))
