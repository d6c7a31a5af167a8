"""Several processes, a real Dask cluster on loopback, and processes that die."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import privkit
from privkit.testing import draw_people, draw_walk, installed
from tests import rig, videos, walks
from tests.helpers import FAKE_FLAGS, TWO_PEOPLE, protect
from tests.rig import album, noted, tree, wait_for

SLOWLY = {"noise": {"seconds": 0.2}}


@pytest.fixture(autouse=True)
def _rig(monkeypatch):
    path = rig.python_path()
    monkeypatch.setenv("PYTHONPATH", path)
    monkeypatch.syspath_prepend(path.split(os.pathsep)[0])
    with installed(rig.Noise, rig.Shift, rig.COUNTED):
        yield


def run(output, **settings):
    return protect("album", output, others="noise", seed=1, use=rig.USE, **settings)


def assert_same(report, output, **settings):
    local = run("local", **settings)
    assert tree(output) == tree("local")
    assert report.to_json().replace(f'"{output}/', '"local/') == local.to_json()


def test_two_processes_give_what_one_does_and_load_models_once():
    videos.write(album(6) / "clip.mp4", [draw_people(TWO_PEOPLE)] * 3)
    Path("album/empty.jpg").touch()
    report = run("out", jobs=2)
    loads = noted("loads")
    assert len(loads) == len(set(loads) - {os.getpid()}) == 2
    assert not any(map(psutil.pid_exists, loads))
    assert_same(report, "out")


def test_workers_share_a_subjects_randomness_without_a_seed():
    for name in "1234":
        walks.save_frames(f"walks/a/{name}", draw_walk())
    kind = privkit.Kind.SILHOUETTES
    privkit.protect("walks", "out", kind=kind, others="shift", audit=False, jobs=2, preview="p.gif")
    assert len(set(noted("work"))) == 2
    assert all(tree(f"out/a/{name}") == tree("out/a/1") != {} for name in "234")
    assert Path("p.gif").exists()


def test_an_input_that_kills_its_process_fails_alone():
    album(4)
    report = run("out", jobs=2, options={"noise": {"fatal_width": 162}})
    assert [each.input for each in report.results if "died" in each.verdict] == [
        "album/day 0/2.png"
    ]
    assert len(tree("out")) == 3


def test_a_script_without_a_main_guard_is_told_so():
    Path("script.py").write_text(f"import privkit; privkit.protect('{album(2)}', jobs=2)")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=60)
    assert "A worker process could not start" in done.stderr.splitlines()[-1]


def start(*flags):
    command = [sys.executable, "-m", "privkit", "apply", "album", "-o", "out", "--others=noise"]
    command += [*FAKE_FLAGS, "--seed=1", "--set=noise.seconds=0.2", *flags]
    return subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background jobs ignore Ctrl-C, and so would this child of one.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_no_process_and_resumes(monkeypatch, jobs, stop):
    monkeypatch.setenv("TMPDIR", str(temporary := Path("temporary").absolute()))
    temporary.mkdir()
    inputs = tree(album(8))
    with start(f"--jobs={jobs}") as process:
        wait_for(lambda: len(list(Path("out").rglob("*.png"))) >= 2)
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        # This returns only when the workers, which share the pipe, have gone too.
        said = process.communicate(timeout=30)[1]
    if stop == signal.SIGINT:
        assert (process.returncode, "Stopped." in said, "Traceback" in said) == (130, True, False)
    noted("work")
    with start() as process:
        process.communicate()
    assert 0 < len(noted("work")) < 8
    run("local")
    assert (tree("out"), tree("album"), tree(temporary)) == (tree("local"), inputs, {})


def test_what_a_kill_left_half_written_is_cleared_away():
    album(1)
    program = "import os, privkit.__main__ as m; os.fsync = lambda _: os._exit(9); m.main()"
    command = [sys.executable, "-c", program, "body", "redact", "album", "-o", "out", *FAKE_FLAGS]
    assert subprocess.run(command).returncode == 9
    (leftover,) = tree("out")
    assert leftover.endswith(".partial")
    protect("album/day 0/0.png", "out/day 0/other.png")
    assert leftover in tree("out"), "it could be another run's"
    protect("album", "out")
    assert sorted(tree("out")) == ["day 0/0.png", "day 0/other.png"]


@pytest.fixture
def cluster(tmp_path_factory):
    """The scheduler's address. The workers have their own working and state folders."""
    pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    elsewhere = tmp_path_factory.mktemp("cluster")
    file = elsewhere / "scheduler.json"
    with ExitStack() as stack:

        def dask(*words):
            flags = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *flags, f"--scheduler-file={file}"],
                cwd=elsewhere,
                env=os.environ | {"PRIVKIT_HOME": str(elsewhere / "home")},
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(process)
            stack.callback(process.kill)

        dask("scheduler", "--port=0")
        for _ in range(2):
            dask("worker", "--nthreads=1", "--no-nanny")
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address


def test_a_cluster_gives_what_a_local_run_does_even_when_a_worker_is_killed(cluster):
    album(12)
    report = run("out", scheduler=cluster, options=SLOWLY)
    loads = noted("loads")
    assert len(loads) == len(set(loads) - {os.getpid()}) == 2
    assert_same(report, "out", options=SLOWLY)
    noted("work")

    def kill_one_at_work():
        log = Path("work.log")
        wait_for(lambda: log.exists() and len(log.read_text().split()) >= 4)
        os.kill(int(log.read_text().split()[-1]), signal.SIGKILL)

    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_one_at_work)
        report = run("killed", scheduler=cluster, options=SLOWLY)
        killing.result()
    assert len(set(noted("work")[-4:])) == 1
    assert_same(report, "killed", options=SLOWLY, redo=True)


def test_an_input_that_kills_a_clusters_workers_fails_alone():
    distributed = pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    album(3)
    shape = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**shape, scheduler_kwargs={"allowed_failures": 0}) as local:
        report = run(
            "out", scheduler=local.scheduler_address, options={"noise": {"fatal_width": 160}}
        )
    assert [each.status for each in report.results] == ["failed", "published", "published"]


def test_a_scheduler_that_does_not_answer_costs_no_output(cli, monkeypatch):
    pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    monkeypatch.setattr("privkit._batch.cluster._SECONDS_TO_CONNECT", 0.5)
    protect(album(1), "out")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = cli("apply", "album", "-o", "out", "--others=noise", "--scheduler", address)
    assert (done.exit_code, len(tree("out"))) == (1, 1)
    assert f"No Dask scheduler answers at {address}" in done.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--jobs=0"], "from 1"),
        (["--jobs=2", "--scheduler=tcp://127.0.0.1:1"], "either"),
        (["--scheduler="], "empty"),
        (["--scheduler=carrier://pigeon"], "no scheduler's address"),
    ],
)
def test_wrong_usage(cli, photo, flags, message):
    done = cli("body", "redact", photo, *flags)
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_without_dask_the_extra_is_named(cli, photo, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "privkit[cluster]" in cli("body", "redact", photo, "--scheduler=127.0.0.1:1").stderr
