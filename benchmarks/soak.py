"""Mixed requests to two workers on loopback, with keys, the audit log and the record all on.

python -m benchmarks.soak [REQUESTS]    a million by default

Meanwhile models are swapped and trained, and entries are added and voided. At the end the server is
killed under load, and then fuzzed. Under `.ci/with-postgresql` the record is on PostgreSQL, which
is stopped for a while in every other stretch.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from benchmarks import soak_users as users
from benchmarks.examples import schemathesis
from benchmarks.record import POSTGRESQL, new_database, run
from benchmarks.record_faults import WRITERS, Writer, check
from benchmarks.servers import running
from benchmarks.synthetic import firedamp, gas_table, holes_table, outburst_table, train
from firedamp.store.versions import Store
from firedamp_models.domain.fields import Task

REQUESTS, MOST_SECONDS, STRETCH_SECONDS = 1_000_000, 1800, 20
GAS = '{"id":%d,"depth_m":450,"thickness_m":5'
SITE = '{"id":%d,"gas_pressure_mpa":0.4,"gas_content_m3_t":4,"firmness":0.9,"depth_m":400'
WHOLE = ',"porosity_pct":5,"initial_velocity_mmhg":8}'
MIX = [
    *[("/predict/gas-content", GAS + "}")] * 8,
    *[("/predict/outburst", SITE + WHOLE)] * 8,
    ("/predict/outburst", SITE + ',"porosity_pct":5}'),
    ("/predict/gas-content/batch", '{"rows":[' + GAS + '},{"depth_m":900}]}'),
    ("/impute/gas-content", GAS + "}"),
    ("/predict/gas-content", GAS + ',"meant_to_fail":1}'),
]
CSV = "id,煤层,埋深(m),瓦斯压力(MPa),瓦斯含量,K1,S(kg/m),备注\\n%d,13-1,450,0.4,4,0.2,3,正常"
FORM = (
    '--cut\\r\\nContent-Disposition: form-data; name="file"; filename="台账.csv"\\r\\n\\r\\n'
    f"{CSV}\\r\\n--cut--\\r\\n"
)
# The costlier questions, each once for this many rounds of the others. No body means a GET.
ROUNDS = 50
MIX = MIX * ROUNDS + [
    ("/predict/gas-pressure", '{"id":%d,"east_m":900,"north_m":1200}'),
    ("/assess/face", '{"rows":[{"id":%d,"k1":0.2,"S":3}]}'),
    ("/assess/section", '{"rows":[' + SITE + '}],"events":[{"depth_m":600}]}'),
    ("/check/gas-content", '{"rows":[' + GAS + ',"gas_content_m3_t":14}]}'),
    *(
        (f"{path}/file", FORM)
        for path in ("/predict/outburst", "/assess/face", "/assess/section", "/check/gas-content")
    ),
    ("/predict/gas-content/file?format=xlsx", FORM),
    ("/profile/gas-pressure", ""),
    ("/map/gas-pressure?grid=40", ""),
]
SCRIPT = """
local key, mix, number, answered = "%s", {%s}, 0, nil
function init(arguments) number = tonumber(arguments[1]); answered = io.open("answered", "a") end
function request()
  number = number + 1
  local path, body = unpack(mix[math.random(#mix)])
  local form = path:find("/file") and "multipart/form-data; boundary=cut" or nil
  local headers = {["X-API-Key"] = key, ["Content-Type"] = form}
  local method = body == "" and "GET" or "POST"
  return wrk.format(method, path, headers, body:format(number))
end
function response(status, headers, body)
  local id = not body:find('"ranges"') and body:match('"id":(%%d+)')
  local expected = status == 200 or (status == 422 and body:find("meant_to_fail"))
  local version = body:match('"version":"(.-)"')
  answered:write(not expected and "failed" or id or "-", " ", version or "-", "\\n")
  answered:flush()
end
"""


def prepare(folder, record):
    """Returns an engineer's key and a reader's."""
    for seed in range(2):
        train(folder, "gas-content", gas_table(290, seed), "--folds", 0)
    train(folder, "outburst", outburst_table(290), "--folds", 0)
    train(folder, "gas-pressure", holes_table(60), "--folds", 0)
    return [
        run("keys", "add", role, "--role", role, "--record", record).decode().strip()
        for role in ("engineer", "reader")
    ]


def serving(folder, record):
    def command(port):
        options = ["--models", folder, "--workers", 2, "--audit-log", folder / "audit.jsonl"]
        serve = firedamp("serve", *options, "--record", record, "--port", port)
        return ["env", "FIREDAMP_API_KEY=of-the-soak", *serve]

    return running(command, "/predict/gas-content", {"depth_m": 400}, key="of-the-soak")


@contextmanager
def at_work(steps):
    """Each step is repeated in a thread of its own, and may not fail."""
    done = Event()

    def repeat(step):
        while not done.is_set():
            try:
                step()
            except users.Unavailable:
                time.sleep(0.5)

    with ThreadPoolExecutor(len(steps)) as threads:
        working = [threads.submit(repeat, step) for step in steps]
        try:
            yield
        finally:
            done.set()
    for each in working:
        each.result()


def stop_the_database(service, seconds=4):
    pg_ctl = shlex.split(os.environ["TEST_PG_CTL"])
    with service.outage():
        for action in (["stop", "-m", "immediate"], ["restart", "--wait", "--log", os.devnull]):
            subprocess.run([*pg_ctl, *action], check=True, capture_output=True, cwd="/")
            time.sleep(seconds * (action[0] == "stop"))
    service.counts["database restarts"] += 1


def soak(folder, record, engineer, reader, requests):
    history = Store(folder).history(Task.GAS_CONTENT, "default")
    versions, mix = cycle(history.versions()), ",".join(f"{{'{p}', '{b}'}}" for p, b in MIX)
    (folder / "mix.lua").write_text(SCRIPT % (reader, mix), "utf-8")
    writers = [Writer(face, engineer) for face in range(WRITERS)]
    with serving(folder, record) as server:

        def load(stretch):
            options = ["-t1", "-c64", f"-d{STRETCH_SECONDS}s", "--timeout=10s", "-s", "mix.lua"]
            command = ["wrk", *options, server.url, "--", str(stretch * 10**7)]
            return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)

        service = users.Service(server.url, engineer)
        steps = [users.technician(service, writer) for writer in writers]
        for step in steps:  # so that the faces exist
            step()
        steps += (user(service) for user in (users.dispatcher, users.trainer, users.newcomer))
        with at_work(steps):
            for stretch in range(MOST_SECONDS // STRETCH_SECONDS):
                traffic = load(stretch)
                if POSTGRESQL and stretch % 2:
                    stop_the_database(service)
                while traffic.poll() is None:
                    history.activate(next(versions))
                    time.sleep(2.5)
                assert "Socket errors" not in (report := traffic.stdout.read()), report
                sent = (folder / "answered").read_text().count("\n")
                print(f"{sent:9} requests, {server.memory_mib():.1f} MiB", flush=True)
                if sent >= requests:
                    break
        traffic = load(stretch + 1)
        time.sleep(3)  # leaving this block kills every process of the server, under load
    traffic.terminate()
    traffic.wait()
    print("; ".join(f"{count} {what}" for what, count in service.counts.items()))
    assert all(service.counts.values())
    print(f"{check(record, writers)} entries, of which none is lost or doubled")


def check_replies(folder):
    replies = [line.split() for line in (folder / "answered").read_text().splitlines()]
    ids, served = (set(column) - {"-"} for column in zip(*replies, strict=True))
    with (folder / "audit.jsonl").open(encoding="utf-8") as lines:
        logged = {str(json.loads(line)["id"]) for line in lines if line.endswith("\n")}
    failures = sum(id == "failed" for id, _ in replies)
    print(f"{len(replies)} replies from {len(served)} model versions; {len(ids)} predictions")
    print(f"failures: {failures}; not in the log: {len(ids - logged)}")
    assert not failures and ids <= logged


def main(folder, requests):
    with ExitStack() as stack:
        record = stack.enter_context(new_database()) if POSTGRESQL else folder / "record.sqlite"
        engineer, reader = prepare(folder, record)
        soak(folder, record, engineer, reader, requests)
        check_replies(folder)
        with serving(folder, record) as server:
            fuzzed = schemathesis(server.url, engineer, "--max-examples=25")
        assert fuzzed.returncode == 0, fuzzed.stdout
        print(
            "Schemathesis:", *(x.strip() for x in fuzzed.stdout.splitlines() if "generated," in x)
        )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else REQUESTS)
