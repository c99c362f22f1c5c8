"""Mixed requests to two workers on loopback, with model swaps and then a kill.

python -m benchmarks.soak [REQUESTS]    a million by default
"""

import json
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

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
CSV = "id,depth_m,gas_pressure_mpa,gas_content_m3_t,k1,S(kg/m)\\n%d,450,0.4,4,0.2,3"
FORM = (
    '--cut\\r\\nContent-Disposition: form-data; name="file"; filename="t.csv"\\r\\n\\r\\n'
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
local mix, number, answered = {%s}, 0, nil
function init(arguments) number = tonumber(arguments[1]); answered = io.open("answered", "a") end
function request()
  number = number + 1
  local path, body = unpack(mix[math.random(#mix)])
  local form = {["Content-Type"] = "multipart/form-data; boundary=cut"}
  local method = body == "" and "GET" or "POST"
  return wrk.format(method, path, path:find("/file") and form or nil, body:format(number))
end
function response(status, headers, body)
  local id = not body:find('"ranges"') and body:match('"id":(%%d+)')
  local expected = status == 200 or (status == 422 and body:find("meant_to_fail"))
  local version = body:match('"version":"(.-)"')
  answered:write(not expected and "failed" or id or "-", " ", version or "-", "\\n")
  answered:flush()
end
"""


def main(folder, requests):
    for seed in range(2):
        train(folder, "gas-content", gas_table(290, seed), "--folds", 0)
    train(folder, "outburst", outburst_table(290), "--folds", 0)
    train(folder, "gas-pressure", holes_table(60), "--folds", 0)
    history = Store(folder).history(Task.GAS_CONTENT, "default")
    versions, audit = cycle(history.versions()), folder / "audit.jsonl"
    (folder / "mix.lua").write_text(SCRIPT % ",".join(f"{{'{p}', '{b}'}}" for p, b in MIX))

    def serve(port):
        return firedamp(
            "serve", "--models", folder, "--workers", 2, "--audit-log", audit, "--port", port
        )

    with running(serve, "/predict/gas-content", {"depth_m": 400}) as server:

        def load(stretch):
            options = ["-t1", "-c64", f"-d{STRETCH_SECONDS}s", "--timeout=10s", "-s", "mix.lua"]
            command = ["wrk", *options, server.url, "--", str(stretch * 10**7)]
            return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)

        for stretch in range(MOST_SECONDS // STRETCH_SECONDS):
            traffic = load(stretch)
            while traffic.poll() is None:
                history.activate(next(versions))
                time.sleep(2.5)
            assert "Socket errors" not in traffic.stdout.read()
            sent = (folder / "answered").read_text().count("\n")
            print(f"{sent:9} requests, {server.memory_mib():.1f} MiB", flush=True)
            if sent >= requests:
                break
        traffic = load(stretch + 1)
        time.sleep(3)  # leaving this block kills every process of the server, under load
    traffic.terminate()
    traffic.wait()

    replies = [line.split() for line in (folder / "answered").read_text().splitlines()]
    ids, served = (set(column) - {"-"} for column in zip(*replies, strict=True))
    with audit.open() as lines:
        logged = {str(json.loads(line)["id"]) for line in lines if line.endswith("\n")}
    print(f"{len(replies)} replies from {len(served)} model versions; {len(ids)} predictions")
    print(
        f"failures: {sum(id == 'failed' for id, _ in replies)}; not in the log: {len(ids - logged)}"
    )
    assert ids <= logged


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else REQUESTS)
