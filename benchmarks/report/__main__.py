"""Chooses the rows, measures them, saves the times and prints the report."""

import argparse
import dataclasses
import json
import re
import subprocess
import sys
from pathlib import Path

from .chart import draw
from .compile_time import COMPILE_TIME, measure_compile_time
from .markdown import render
from .program import list_rows, measure_rows
from .results import Results
from .settings import Settings, read_settings


@dataclasses.dataclass(frozen=True)
class Effort:
    """How long to measure."""

    repetitions: int
    seconds_each: float
    compilations: int


FULL = Effort(repetitions=21, seconds_each=0.005, compilations=3)
QUICK = Effort(repetitions=7, seconds_each=0.002, compilations=1)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench")
    parser.add_argument("build_directory", type=Path)
    parser.add_argument("--filter", default="")
    parser.add_argument("--chart", type=Path)
    parser.add_argument("--groups", type=lambda names: names.split(","))
    parser.add_argument("--without", default="")
    for flag in ("--extra", "--sweep", "--quick", "--list", "--memory"):
        parser.add_argument(flag, action="store_true")
    return parser.parse_args()


def _choose_rows(settings: Settings, arguments: argparse.Namespace) -> list[str]:
    names = [name for name in list_rows(settings.program) if name.startswith("sweep/") == arguments.sweep]
    names = [name for name in names if arguments.extra or not name.startswith("extra/")]
    if not arguments.sweep and (arguments.filter or not arguments.quick):
        names.append(COMPILE_TIME)
    names = [name for name in names if not arguments.groups or name.split("/")[0] in arguments.groups]
    chosen = [name for name in names if re.search(arguments.filter, name)]
    if not chosen:
        sys.exit(f"bench: no row matches '{arguments.filter}'; --list shows the names, and --extra adds more")
    return chosen


def _processor() -> str:
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    return f"{facts.get('model name')}, family {facts.get('cpu family')}, model {facts.get('model')}"


def _measure(settings: Settings, names: list[str], effort: Effort) -> Results:
    flags = [flag for flag in settings.optimization + settings.instruction_flags if flag[:2] not in ("-D", "-U")]
    results = Results(_processor(), " ".join([settings.compiler_name, *flags]))
    rows = [name for name in names if name != COMPILE_TIME]
    measure_rows(settings.program, rows, effort.repetitions, effort.seconds_each, results)
    if COMPILE_TIME in names:
        print("Timing the compiler", file=sys.stderr)
        results.rows.extend(measure_compile_time(settings, effort.compilations))
    return results


def main() -> int:
    """Fails if any library threw or gave a different result. A lost row is no failure."""
    arguments = _parse_arguments()
    settings = read_settings(arguments.build_directory)
    names = _choose_rows(settings, arguments)
    if arguments.list:
        print("\n".join(names))
        return 0
    if arguments.memory:
        rows = [name for name in names if name != COMPILE_TIME]
        return subprocess.run([settings.program, "--memory", *rows], check=False).returncode
    results = _measure(settings, names, QUICK if arguments.quick else FULL)
    results.leave_out(arguments.without)
    (arguments.build_directory / "results.json").write_text(json.dumps(dataclasses.asdict(results), indent=1) + "\n")
    print(render(results))
    if arguments.chart:
        arguments.chart.write_text(draw(results))
    return 1 if results.errors else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except re.error as error:
        sys.exit(f"bench: --filter is not a regular expression: {error}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"bench: {error}")
