import os
import signal
import subprocess
import sys

import psutil
import pytest

from transportnn import cores
from transportnn.study.workers import Failure, Workers

WAITING_SCRIPT = """
import os, signal, time
from transportnn import cores
from transportnn.study.workers import Workers

def wait(_):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
cores.use(2)
with Workers() as workers:
    list(workers.each(wait, [1, 2]))
"""


@pytest.mark.parametrize("count", [1, 2])
def test_an_error_loses_no_other_item(count):
    cores.use(count)
    with Workers() as workers:
        values = dict(workers.each(lambda x: 1 / x, [1, 0, 2]))
    assert values == {1: 1, 0: Failure("ZeroDivisionError: division by zero"), 2: 0.5}


def test_a_process_that_dies_loses_no_other_item():
    cores.use(2)
    with Workers() as workers:
        values = dict(workers.each(lambda x: os._exit(1) if x == 2 else -x, range(6)))
    assert "died" in values.pop(2).reason
    assert values == {x: -x for x in (0, 1, 3, 4, 5)}


def test_workers_that_fill_the_cores_take_one_each():
    cores.use(2)
    with Workers() as workers:
        assert dict(workers.each(lambda _: cores.available(), "abc")) == dict.fromkeys("abc", 1)


@pytest.mark.skipif(os.name != "posix", reason="Sends POSIX signals.")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_an_unguarded_script(name, tmp_path):
    (tmp_path / "script.py").write_text(WAITING_SCRIPT)
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        assert {worker.ppid() for worker in workers} == {parent.pid}
        parent.send_signal(getattr(signal, name))
        parent.communicate(timeout=60)  # The pipe closes when the last process that holds it has gone.


@pytest.mark.skipif(os.name != "posix", reason="Reads POSIX signal masks.")
def test_ctrl_c_cannot_reach_a_worker_that_is_still_starting():
    def is_held(_):
        return signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, [])

    cores.use(2)
    with Workers() as workers:
        assert all(held is True for _, held in workers.each(is_held, range(4)))
    assert not is_held(None)
