"""Lays the results out as Markdown."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median

from ..markdown import MISSING, errors_section, table
from ..results import MEMORY, OURS, Results, Row
from .cases import ELEMENTWISE, FOURIER, LINALG, MATMUL, OTHER, REDUCTION, SMALL
from .race import CUBLAS, PYTORCH

NOTES = """\
Times are medians of interleaved rounds, by CUDA events. Tenspan and PyTorch allocate each result from their pools.
"Of copy" is the time of a device-to-device copy that moves as many bytes as the row's inputs and result hold, over
Tenspan's time. "Speed-up" is PyTorch's time over Tenspan's. PyTorch is called from Python, which shows in the small
rows, and its `sort` also makes the indices."""

REHEARSAL = "A rehearsal on the simulated device. Results were checked; the figures are no speeds, and are hidden."


def _seconds(row: Row, library: str) -> float | None:
    entry = row.of(library)
    return median(entry.seconds) if entry else None


def _quotient(numerator: float | None, denominator: float | None) -> float | None:
    return numerator / denominator if numerator and denominator else None


@dataclass(frozen=True)
class _Column:
    heading: str
    pattern: str
    value: Callable[[Row], float | None]

    def cell(self, row: Row, *, hidden: bool) -> str:
        value = self.value(row)
        if value is None:
            return MISSING
        return "hidden" if hidden else self.pattern.format(value)


def _time(library: str) -> _Column:
    return _Column(f"{library}, µs", "{:,.1f}", lambda row: _quotient(_seconds(row, library), 1e-6))


def _ratio(heading: str, pattern: str, numerator: str, denominator: str) -> _Column:
    return _Column(heading, pattern, lambda row: _quotient(_seconds(row, numerator), _seconds(row, denominator)))


_BANDWIDTH = _Column("GB/s", "{:,.0f}", lambda row: _quotient(row.byte_count / 1e9, _seconds(row, OURS)))
_RATE = _Column("TFLOP/s", "{:.1f}", lambda row: _quotient(2 * row.multiply_adds / 1e12, _seconds(row, OURS)))
_OF_COPY = _ratio("Of copy", "{:.1%}", MEMORY, OURS)
_OVER_CUBLAS = _ratio("Over cuBLAS's time", "{:.3f}", OURS, CUBLAS)
_SPEED_UP = _ratio("Speed-up", "{:.2f}", PYTORCH, OURS)


@dataclass(frozen=True)
class _Target:
    description: str
    column: _Column
    is_met_by: Callable[[float], bool]

    def summary(self, rows: list[Row]) -> str:
        missed = [row for row in rows if (value := self.column.value(row)) is None or not self.is_met_by(value)]
        lines = [f"- Missed: {row.title} ({self.column.cell(row, hidden=False)})" for row in missed]
        return "\n".join(
            [f"{len(rows) - len(missed)} of {len(rows)} rows meet the target: {self.description}.", *lines]
        )


_NEAR_COPY = _Target("85% of copy bandwidth", _OF_COPY, lambda share: share >= 0.85)
_NEAR_CUBLAS = _Target("within 3% of bare cuBLAS", _OVER_CUBLAS, lambda quotient: quotient <= 1.03)

_SECTIONS: list[tuple[str, str, list[_Column], _Target | None]] = [
    (SMALL, "Launch overhead", [_time(CUBLAS)], None),
    (LINALG, "Linear algebra", [], None),
    (FOURIER, "Fourier transforms", [], None),
    (OTHER, "Transposition, softmax, scans, indexing and sorting", [_BANDWIDTH, _OF_COPY], None),
    (MATMUL, "Matrix products", [_RATE, _time(CUBLAS), _OVER_CUBLAS], _NEAR_CUBLAS),
    (REDUCTION, "Reductions", [_BANDWIDTH, _OF_COPY], _NEAR_COPY),
    (ELEMENTWISE, "Elementwise ops", [_BANDWIDTH, _OF_COPY], _NEAR_COPY),
]


def _sections(results: Results, *, hidden: bool) -> Iterator[str]:
    for group, heading, own_columns, target in _SECTIONS:
        if rows := [row for row in results.rows if row.group == group]:
            columns = [_time(OURS), *own_columns, _time(PYTORCH), _SPEED_UP]
            lines = ([row.title, *(column.cell(row, hidden=hidden) for column in columns)] for row in rows)
            yield f"## {heading}"
            yield table(["Row", *(column.heading for column in columns)], lines)
            if target and not hidden:
                yield target.summary(rows)


def render(results: Results, planned_rows: int, *, rehearsal: bool) -> str:
    """The whole report, which says so if it holds fewer rows than were planned."""
    versions = (f"{library} {version}" for library, version in results.versions.items())
    facts = (results.processor, results.compiler, *versions, f"{len(results.rows)} of {planned_rows} rows were run")
    parts = ["# CUDA benchmarks", "\n".join(f"- {fact}" for fact in facts), REHEARSAL if rehearsal else NOTES]
    return "\n\n".join([*parts, *_sections(results, hidden=rehearsal), *errors_section(results)]) + "\n"
