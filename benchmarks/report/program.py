"""Runs the C++ benchmark program."""

import json
import subprocess
import sys

from .results import Entry, Results, Row


def list_rows(program: str) -> list[str]:
    """The names of all rows, as group/case/sizes."""
    return subprocess.run([program, "--list"], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def measure_rows(program: str, names: list[str], repetitions: int, seconds_each: float, results: Results) -> None:
    """Adds the named rows and the libraries' versions to `results`."""
    command = [program, str(repetitions), str(seconds_each), *names]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            record = json.loads(line)
            if "version" in record:
                results.versions[record["library"]] = record["version"]
                continue
            record["entries"] = [Entry(**entry) for entry in record["entries"]]
            results.rows.append(Row(**record))
            print(f"[{len(results.rows)}/{len(names)}] {record['title']}", file=sys.stderr)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, program)
