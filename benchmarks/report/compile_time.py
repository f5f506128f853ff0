"""Times the compiler on the same small program written with Tenspan and with xtensor."""

import subprocess
import tempfile
import time
from pathlib import Path

from .results import OURS, Entry, Row
from .settings import Settings

COMPILE_TIME = "compile_time"
SOURCES = Path(__file__).parent.parent / "compile_time"


def _seconds_to_compile(settings: Settings, library: str, program: Path) -> float:
    flags = ["-std=c++20", "-O2", "-pthread", *settings.instruction_flags, *settings.library_flags[library]]
    source = SOURCES / f"with_{library.lower()}.cpp"
    start = time.perf_counter()
    subprocess.run([settings.compiler, *flags, str(source), "-o", str(program)], check=True)
    return time.perf_counter() - start


def _output(program: Path) -> str:
    return subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def _race(settings: Settings, repetitions: int, directory: Path) -> list[Entry]:
    seconds: dict[str, list[float]] = {OURS: [], "xtensor": []}
    for _ in range(repetitions):
        for library, times in seconds.items():
            times.append(_seconds_to_compile(settings, library, directory / library))
    ours, theirs = (_output(directory / library) for library in seconds)
    if ours != theirs:
        return [Entry(OURS, "", f"prints {ours}, not {theirs}", [])]
    return [Entry(library, "", "", times) for library, times in seconds.items()]


def measure_compile_time(settings: Settings, repetitions: int) -> Row:
    """Compiles and links the two programs in turn, and checks that they print the same."""
    with tempfile.TemporaryDirectory() as directory:
        try:
            entries = _race(settings, repetitions, Path(directory))
        except subprocess.CalledProcessError as error:
            entries = [Entry(OURS, "", f"{error.cmd[0]} failed on one of the two programs", [])]
    return Row(COMPILE_TIME, "four_ops", "yardstick", "compiling four ops at -O2", entries)
