"""Runs Python in a new process that has no network, and notes its attempts to connect."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr
from io import StringIO
from pathlib import Path

GUARD = """
import socket, sys

def guard(event, arguments):
    is_local = event == "socket.connect" and arguments[0].family == socket.AF_UNIX
    reaching = ("socket.connect", "socket.gethostby", "socket.getaddrinfo", "socket.sendto")
    if event.startswith(reaching) and not is_local:
        with open({log!r}, "a") as log:
            print(event, arguments, file=log)
        raise OSError("no network")

sys.addaudithook(guard)
"""
# The kernel counts what compiled code tries, which Python's hook cannot see.
IN_NAMESPACE = ["unshare", "-rn", "sh", "-c", '"$@"; c=$?; cat /proc/net/snmp* > net; exit $c', "-"]
HAS_NAMESPACES = bool(shutil.which("unshare")) and not subprocess.call(["unshare", "-rn", "true"])


def attempts(*words):
    """Runs Python with none of the variables that might switch a library's telemetry off."""
    log, guard = Path("attempts.log").absolute(), Path("guard").absolute()
    log.touch()
    guard.mkdir(exist_ok=True)
    (guard / "sitecustomize.py").write_text(GUARD.format(log=str(log)))
    kept = ("PATH", "HOME", "HF_HOME", "XDG_CACHE_HOME", "PRIVKIT_HOME", "PRIVKIT_MODELS")
    environment = {
        name: value for name, value in os.environ.items() if name in kept or "_THREADS" in name
    }
    command = [*IN_NAMESPACE * HAS_NAMESPACES, sys.executable, *words]
    done = subprocess.run(
        command, env=environment | {"PYTHONPATH": str(guard)}, capture_output=True, text=True
    )
    return done, _seen([Path("net")] if HAS_NAMESPACES else [])


def _seen(counters):
    seen = Path("attempts.log").read_text().splitlines()
    if counters:
        text = "".join(path.read_text() for path in counters)
        names, values, *rest = (line.split() for line in text.splitlines())
        counts = dict(zip(names, values, strict=True)) | dict(row for row in rest if len(row) == 2)
        for name in ("OutNoRoutes", "Ip6OutNoRoutes"):
            seen += [name] * int(counts.get(name, 0))
    return seen


def run_commands(commands, inputs):
    """Runs each in a copy of the folder `inputs`. One process saves importing torch for each.

    Returns each command's outcome, and all attempts up to the end of the process.
    """
    done, seen = attempts("-P", __file__, inputs, *commands)
    assert done.returncode == 0, done.stderr
    return json.loads(Path("outcomes.json").read_text()), seen


def _run_each(inputs, *commands):
    from privkit.__main__ import main

    counters = sorted(Path("/proc/net").glob("snmp*")) if HAS_NAMESPACES else []
    outcomes = {}
    for number, command in enumerate(commands):
        sys.argv[1:], earlier, code = command.split(), len(_seen(counters)), 0
        with chdir(shutil.copytree(inputs, str(number))), redirect_stderr(StringIO()) as said:
            try:
                main()
            except SystemExit as end:
                code = end.code or 0
        new_attempts = len(_seen(counters)) - earlier
        outcomes[command] = {"code": code, "stderr": said.getvalue(), "attempts": new_attempts}
    Path("outcomes.json").write_text(json.dumps(outcomes))


if __name__ == "__main__":
    _run_each(*sys.argv[1:])
