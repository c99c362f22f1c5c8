"""The benchmark of faults, made small."""

from contextlib import contextmanager

import psutil
import pytest

from benchmarks import record_faults


def test_no_acknowledged_entry_is_lost_or_doubled_by_a_kill(record):
    assert record_faults.kills(record, count=2, workers=1) >= 48


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="Linux only")
def test_a_record_that_cannot_grow_refuses_writes_and_then_goes_on(tmp_path):
    @contextmanager
    def no_room(server):
        before = server.process.rlimit(psutil.RLIMIT_FSIZE)
        server.process.rlimit(psutil.RLIMIT_FSIZE, (400_000, before[1]))
        yield
        server.process.rlimit(psutil.RLIMIT_FSIZE, before)

    record_faults.full_disk(tmp_path / "record.sqlite", no_room)
