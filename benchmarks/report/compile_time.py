"""Times the compiler on the same small program written with Tenspan and with xtensor, and on a longer example."""

import subprocess
import tempfile
import time
from pathlib import Path

from .results import OURS, Entry, Row
from .settings import Settings

COMPILE_TIME = "compile_time"
SOURCES = Path(__file__).parent.parent / "compile_time"
EXAMPLE = Path(__file__).parents[2] / "examples" / "logistic_regression.cpp"


def _seconds_to_compile(settings: Settings, library: str, source: Path, program: Path) -> float:
    flags = ["-std=c++20", "-O2", "-pthread", *settings.instruction_flags, *settings.library_flags[library]]
    start = time.perf_counter()
    subprocess.run([settings.compiler, str(source), *flags, "-o", str(program)], check=True)
    return time.perf_counter() - start


def _output(program: Path) -> str:
    return subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def _race(settings: Settings, repetitions: int, directory: Path) -> list[Entry]:
    seconds: dict[str, list[float]] = {OURS: [], "xtensor": []}
    for _ in range(repetitions):
        for library, times in seconds.items():
            source = SOURCES / f"with_{library.lower()}.cpp"
            times.append(_seconds_to_compile(settings, library, source, directory / library))
    ours, theirs = (_output(directory / library) for library in seconds)
    if ours != theirs:
        return [Entry(OURS, "", f"prints {ours}, not {theirs}", [])]
    return [Entry(library, "", "", times) for library, times in seconds.items()]


def _example(settings: Settings, repetitions: int, directory: Path) -> list[Entry]:
    times = [_seconds_to_compile(settings, OURS, EXAMPLE, directory / "example") for _ in range(repetitions)]
    return [Entry(OURS, "", "", times)]


def measure_compile_time(settings: Settings, repetitions: int) -> list[Row]:
    """Compiles and links the two small programs in turn and checks that they print the same, and then the example."""
    rows = []
    for name, measure in (("four ops", _race), (EXAMPLE.name, _example)):
        with tempfile.TemporaryDirectory() as directory:
            try:
                entries = measure(settings, repetitions, Path(directory))
            except subprocess.CalledProcessError as error:
                entries = [Entry(OURS, "", f"{error.cmd[0]} failed", [])]
        rows.append(Row(COMPILE_TIME, name, "yardstick", f"compiling {name} at -O2", entries))
    return rows
