"""What the record costs, each figure beside its yardstick. All rows are synthetic.

python -m benchmarks.record [ENTRIES]

With TEST_POSTGRESQL set, as `.ci/with-postgresql` sets it, the records are on that server.
"""

import csv
import http.client
import json
import os
import secrets
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from sqlalchemy import NullPool, create_engine, make_url

from benchmarks.peers import QUIET
from benchmarks.servers import running
from benchmarks.synthetic import firedamp

POSTGRESQL = os.environ.get("TEST_POSTGRESQL")
FIRST_DAY, BLOCK = date(2005, 1, 1), 100


@contextmanager
def new_database():
    url, name = make_url(POSTGRESQL), f"test_{secrets.token_hex(6)}"
    admin = url.set(drivername="postgresql+psycopg")
    engine = create_engine(admin, isolation_level="AUTOCOMMIT", poolclass=NullPool)

    def execute(statement):
        with engine.connect() as connection:  # anew, as the soak restarts the server
            connection.exec_driver_sql(statement)

    execute(f"CREATE DATABASE {name}")
    try:
        yield url.set(database=name).render_as_string(hide_password=False)
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)")


def reading(number, faces):
    """The faces take turns. Each has a test of three holes a day, and stays clear."""
    cycle, hole = divmod(number // faces, 3)
    return (
        {"seam": "13-1", "face": f"{1001 + number % faces}", "cycle": cycle + 1, "hole": hole + 1}
        | {"date": str(FIRST_DAY + timedelta(cycle)), "chainage_m": 5 * cycle, "hole_depth_m": 10}
        | {"k1": (10 + number * 7 % 23) / 100, "cuttings_kg_m": (25 + number * 3 % 17) / 10}
    )


def write_ledger(path, numbers, faces):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(reading(0, faces)))
        writer.writeheader()
        writer.writerows(reading(number, faces) for number in numbers)
    return path


def run(*arguments):
    return subprocess.run(firedamp(*arguments), check=True, capture_output=True, env=QUIET).stdout


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Client:
    """One kept connection, and as little work as a client can do."""

    def __init__(self, server, key=""):
        self.server, self.headers = server, {"X-API-Key": key, "Content-Type": "application/json"}
        self.connection = http.client.HTTPConnection(server.url.removeprefix("http://"))

    def reconnect(self, path):
        """A server drops a connection that has been idle."""
        self.connection.close()
        self.ask(200, path)

    def ask(self, status, path, body=None, **headers):
        content, start = body and json.dumps(body).encode(), time.perf_counter()
        self.connection.request("POST" if body else "GET", path, content, self.headers | headers)
        self.reply = self.connection.getresponse()
        self.content, took = self.reply.read(), time.perf_counter() - start
        assert self.reply.status == status, self.content
        return took


def served(stack, folder, place, entries, faces):
    """A server over a record of that size, once it has given its first board."""
    for start in range(0, entries, 100_000):
        numbers = range(start, min(start + 100_000, entries))
        run(
            "record",
            "import",
            "face",
            write_ledger(folder / "a.csv", numbers, faces),
            "--record",
            place,
        )
    key = run("keys", "add", "shift", "--role", "technician", "--record", place).decode().strip()

    def command(port):
        return firedamp("serve", "--port", port, "--record", place)

    server = stack.enter_context(
        running(command, "/predict/outburst", {"gas_pressure_mpa": 1}, folder)
    )
    client = Client(server, key)
    client.first_board, client.entries = client.ask(200, "/board"), entries
    client.place = place
    return client


def floors(stack, url):
    def command(port):
        app = ["benchmarks.peers.bare_insert:app", "--port", port, "--no-access-log"]
        return ["env", f"BARE_DATABASE={url}", sys.executable, "-m", "uvicorn", *app]

    return Client(stack.enter_context(running(command, "/empty", {}, Path(__file__).parent.parent)))


def requests(bare, records, faces, rounds):
    """Wall seconds of each request. The servers take turns, for a block of requests each."""
    found, block = defaultdict(list), range(BLOCK)
    for _ in range(rounds):
        for size, client in records.items():
            client.reconnect("/board")
            for _ in block:
                body = {"rows": [reading(client.entries, faces)]}
                client.entries += 1
                found["entry", size].append(client.ask(201, "/record/face", body))
                found["changed board", size].append(client.ask(200, "/board"))
            if client.entries % (3 * faces) == 0:  # every test is whole
                assert {face["metres_left"] for face in json.loads(client.content)["faces"]} == {8}
            seen = {"If-None-Match": client.reply.getheader("ETag")}
            found["unchanged poll", size] += (client.ask(304, "/board", **seen) for _ in block)
            found["the same, with no ETag", size] += (client.ask(200, "/board") for _ in block)
        bare.reconnect("/empty")
        found["bare insert"] += (bare.ask(201, "/insert", body) for _ in block)
        found["empty route"] += (bare.ask(200, "/empty") for _ in block)
    return found


def imports(folder, new_place, rows, faces, rounds):
    ledger, found = write_ledger(folder / "import.csv", range(rows), faces), defaultdict(list)
    for _ in range(rounds):
        importing = partial(run, "record", "import", "face", ledger, "--record", new_place())
        found["import"].append(seconds(importing))
        found["the same again"].append(seconds(importing))
        found["assess face"].append(seconds(partial(run, "assess", "face", ledger)))
    return {name: median(each) for name, each in found.items()}


def measure(folder, sizes=(10_000, 1_000_000), faces=200, rounds=18, imported=100_000, repeats=3):
    with ExitStack() as stack:

        def new_place():
            return (
                stack.enter_context(new_database()) if POSTGRESQL else folder / secrets.token_hex(4)
            )

        took = imports(folder, new_place, imported, faces, repeats)
        records = {size: served(stack, folder, new_place(), size, faces) for size in sizes}
        place = str(new_place()).replace("postgresql:", "postgresql+psycopg:")
        found = requests(
            floors(stack, place if POSTGRESQL else f"sqlite:///{place}"), records, faces, rounds
        )
        for size, client in records.items():
            memory = client.server.memory_mib()
            anew = seconds(partial(run, "record", "board", "--record", client.place))
            print(f"{size:,}: first board {client.first_board:.1f} s, {memory:.0f} MiB", end="; ")
            print(f"the command, in a new process, {anew:.1f} s")
    for name, each in found.items():
        print(f"{name}: median {1000 * median(each):.2f} ms, mean {1000 * mean(each):.2f} ms")
    print(", ".join(f"{name} {each:.2f} s" for name, each in took.items()))
    (few, many), cost = sizes, {name: median(each) for name, each in found.items()}
    ratios = {
        "an entry, many to few": cost["entry", many] / cost["entry", few],
        "a changed board, many to few": cost["changed board", many] / cost["changed board", few],
        "an unchanged poll to an empty route": cost["unchanged poll", many] / cost["empty route"],
        "an entry to a bare insert": cost["entry", many] / cost["bare insert"],
        "an import to assess face": took["import"] / took["assess face"],
    }
    print("\n".join(f"{name}: {ratio:.2f}" for name, ratio in ratios.items()))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        measure(Path(folder), (10_000, int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
