"""Nothing that was acknowledged is lost, and a write that fails says where."""

import errno
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from firedamp.files import open_audit_log, replace_file
from firedamp.store.versions import Store
from firedamp_models.messages import FiredampError
from tests.support import GAS, QUIET, command

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
needs_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs root")
PREDICT = ("predict", "outburst", "t.csv")


@pytest.fixture(autouse=True)
def table(isolated):
    Path("t.csv").write_text("gas_pressure_mpa\n" + "0.3\n" * 100)


@pytest.fixture
def steps(monkeypatch):
    """Every sync and rename, in order."""
    done, replace = [], os.replace

    def rename(old, new):
        replace(old, new)
        done.append(("rename", Path(new).resolve()))

    def sync(handle):
        done.append(("sync", Path(f"/proc/self/fd/{handle}").readlink()))

    monkeypatch.setattr(os, "replace", rename)
    monkeypatch.setattr(os, "fsync", sync)
    return done


def failing(code, when=lambda handle: True):
    def sync(handle):
        if when(handle):
            raise OSError(code, os.strerror(code))

    return sync


def is_folder(handle):
    return stat.S_ISDIR(os.fstat(handle).st_mode)


@pytest.mark.parametrize("kind", ["pipe", "device"])
def test_an_audit_log_that_cannot_keep_lines_withholds_answers(connect, tmp_path, caplog, kind):
    log = tmp_path / "audit.jsonl"
    os.mkfifo(log) if kind == "pipe" else log.symlink_to(os.devnull)
    with pytest.raises(FiredampError, match=r"audit\.jsonl must be an ordinary file"):
        open_audit_log(log)
    client = connect(audit_log=log)
    assert client.get("/health/ready").status_code == 503
    for route, body in (("", QUIET), ("/batch", {"rows": [QUIET] * 500})):
        reply = client.post(f"/predict/outburst{route}", json=body)
        assert (reply.status_code, reply.json()["error"]["code"]) == (503, "audit_failed")
    assert {r.details["path"] for r in caplog.records if r.levelname == "ERROR"} == {str(log)}
    log.unlink()
    assert client.get("/health/ready").is_success
    assert client.post("/predict/outburst", json=QUIET).is_success
    assert len(log.read_text().splitlines()) == 1


def test_standard_output_is_an_audit_log_only_as_a_file_of_its_own():
    script = "import firedamp.files as f, pathlib; f.open_audit_log(pathlib.Path('/dev/stdout'))"

    def is_taken(stdout, stderr=subprocess.DEVNULL):
        return not subprocess.run(
            [sys.executable, "-c", script], stdout=stdout, stderr=stderr
        ).returncode

    with Path("out").open("wb") as file:
        assert [is_taken(file), is_taken(file, file), is_taken(subprocess.PIPE)] == [
            True,
            False,
            False,
        ]


def test_each_new_audit_file_is_synced_to_its_own_folder(connect, tmp_path, steps):
    (folder := tmp_path / "real").mkdir()
    (link := tmp_path / "audit.jsonl").symlink_to(folder / "a")
    client = connect(audit_log=link)
    for _ in range(2):
        steps.clear()
        client.post("/predict/outburst", json=QUIET)
        assert steps == [("sync", folder / "a"), ("sync", folder)]
        (folder / "a").unlink()


def test_a_version_is_on_disk_before_the_pointer_to_it(gas_model, tmp_path, steps):
    history = Store(root := tmp_path / "new/store").history(GAS, "default")
    history.add(gas_model, {}, force=True)
    folder, draft = history.folder, history.folder / ".draft-v1"
    assert {path for _, path in steps[:4]} == {tmp_path, root.parent, root, root / GAS}
    assert steps[4:8] == [
        ("sync", draft / "model.joblib"),
        ("sync", draft),
        ("rename", folder / "v1"),
        ("sync", folder),
    ]
    assert steps[9:] == (pointing := [("rename", folder / "active"), ("sync", folder)])
    history.activate("v1")
    assert steps[12:] == pointing


def test_a_share_that_cannot_sync_folders_is_written_but_a_failing_disk_is_not(monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.EINVAL, is_folder))
    replace_file(Path("o"), b"new")
    assert Path("o").read_bytes() == b"new"
    monkeypatch.setattr(os, "fsync", failing(errno.EIO, is_folder))
    with pytest.raises(OSError, match="Input/output error: 'o'"):
        replace_file(Path("o"), b"new")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_an_output_is_written_through_its_link_and_keeps_its_permissions(firedamp, mode):
    Path("real").mkdir()
    Path("o.csv").symlink_to(real := Path("real/r.csv"))
    assert firedamp(*PREDICT, "-o", "o.csv").code == 0
    real.write_text("old")
    real.chmod(mode)
    os.utime(real, (0, 0))
    assert firedamp(*PREDICT, "-o", "o.csv").code == 0
    assert (Path("o.csv").is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, mode)
    assert b"verdict" in real.read_bytes()
    assert real.stat().st_mtime > 0


@needs_root
def test_an_output_keeps_its_owner_or_gives_a_new_group_nothing(monkeypatch):
    (path := Path("o")).touch(0o640)
    os.chown(path, 1234, 5678)
    replace_file(path, b"new")
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode) == (1234, 5678, 0o100640)
    monkeypatch.setattr(os, "chown", lambda *_: None)
    replace_file(path, b"new")
    assert path.stat().st_mode == 0o100600


def test_a_read_only_output_is_refused(firedamp, monkeypatch):
    Path("o.csv").touch(0o444)
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)  # root may write anything
    run = firedamp(*PREDICT, "-o", "o.csv")
    assert (run.code, run.err) == (2, "Error: o.csv: Permission denied\n")


def test_a_hard_link_keeps_the_old_content_and_the_user_is_told(firedamp):
    Path("o.csv").write_text("old")
    Path("copy.csv").hardlink_to("o.csv")
    assert "other_hard_links" in firedamp(*PREDICT, "-o", "o.csv").err
    assert Path("copy.csv").read_text() == "old"
    assert "other_hard_links" not in firedamp(*PREDICT, "-o", "o.csv").err


def test_an_output_that_is_a_pipe_gets_the_result_and_stays_one(firedamp):
    os.mkfifo(pipe := Path("o.csv"))
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        assert firedamp(*PREDICT, "-o", pipe).code == 0
    assert (pipe.is_fifo(), received.result().count(b"\n")) == (True, 101)


def test_a_full_disk_names_the_output_and_leaves_the_old_one(firedamp, monkeypatch):
    Path("o.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    run = firedamp(*PREDICT, "-o", "o.csv")
    assert (run.code, run.err.splitlines()[-1]) == (2, "Error: o.csv: No space left on device")
    assert Path("o.csv").read_text() == "old"
    assert not list(Path().glob(".draft*"))


@pytest.mark.parametrize("step", range(5))
def test_a_failed_write_to_the_store_names_its_path(gas_model, tmp_path, monkeypatch, step):
    history, syncs = Store(tmp_path).history(GAS, "default"), iter(range(9))
    history.folder.mkdir(parents=True)
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC, lambda _: next(syncs) == step))
    with pytest.raises(OSError, match=str(history.folder)):
        history.add(gas_model, {}, force=True)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_standard_output_that_fills_up_is_named(unbuffered):
    import resource

    with Path("out").open("wb") as file:
        run = subprocess.run(
            command(*PREDICT),
            stdout=file,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert run.returncode == 2
    assert run.stderr.endswith("Standard output could not be written: File too large\n")
