"""Runs SQL through the built shell."""

import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SOLITON_BUILD", ROOT / "build"))
EMULATOR = os.environ.get("SOLITON_EMULATOR", "").split()
FULL = os.environ.get("SOLITON_FULL") == "1"
ENGINES = ["vectorized", "row"]


class QueryError(Exception):
    def __init__(self, stderr):
        super().__init__(stderr)
        self.error_class = re.match(r"\[([\w.]+)\]", stderr).group(1)


def sample(full, quick):
    """How much of a matrix to run: all of it under `./dev test --full`."""
    return full if FULL else quick


def run(sql, tables=None, output="csv", **settings):
    """The shell's output for a script. Raises QueryError on a clean error, and fails on a crash."""
    command = [*EMULATOR, BUILD / "soliton", "--format", output]
    for name, path in (tables or {}).items():
        command += ["--table", f"{name}={path}"]
    for name, value in {"time_zone": "UTC", **settings}.items():
        command += ["--set", f"{name}={str(value).lower() if isinstance(value, bool) else value}"]
    done = subprocess.run(command, input=sql.encode(), capture_output=True, timeout=600)
    stderr = done.stderr.decode(errors="replace")
    if done.returncode == 1 and stderr.startswith("[") and not stderr.startswith("[INTERNAL_ERROR]"):
        raise QueryError(stderr)
    assert done.returncode == 0, stderr
    return done.stdout.decode(errors="replace")


def results(sql, tables=None, **settings):
    """Each result of a script, as the shell's JSON gives it: columns and rows."""
    return [json.loads(line) for line in run(sql, tables, "json", **settings).split("\n") if line]


def rows(sql, tables=None, **settings):
    """The rows of the last result."""
    return results(sql, tables, **settings)[-1]["rows"]


def explain(sql, tables=None, mode="", **settings):
    return "\n".join(row[0] for row in rows(f"EXPLAIN {mode} {sql}", tables, **settings))
