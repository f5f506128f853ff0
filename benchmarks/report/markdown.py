"""Lays the results out as Markdown."""

from collections.abc import Iterable, Iterator
from statistics import geometric_mean

from .compile_time import COMPILE_TIME
from .results import FMA, MEMORY, OURS, Entry, Results, Row, ratio, yardstick

MISSING = "-"
SIZES = {"yardstick": "the yardstick's sizes", "odd": "odd sizes"}
NOT_SPEED_UPS = ("small", "threads", "sweep", COMPILE_TIME)
CLEARLY_BEHIND = 0.8


def _figure(value: float | None) -> str:
    return MISSING if value is None else f"{value:.2f}"


def _microseconds(entry: Entry | None) -> str:
    if entry is None:
        return MISSING
    value = entry.best * 1e6
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    """A table whose columns, but for the first, are aligned right."""
    cells = [header, *lines]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = ([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in cells)
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)


def _limit_rate(row: Row) -> str:
    limit = row.limit
    if limit is None:
        return MISSING
    if limit.library == FMA:
        return f"FMA, {2 * row.multiply_adds / limit.best / 1e9:.0f} GFLOP/s"
    return f"memory, {row.byte_count / limit.best / 1e9:.0f} GB/s"


def _speed_up_line(row: Row) -> list[str]:
    peer = [row.peer.label if row.peer else MISSING, _microseconds(row.peer)]
    limit = [_microseconds(row.limit), _limit_rate(row)]
    return [row.title, _microseconds(row.of(OURS)), *peer, _figure(row.speed_up), *limit]


def _summary(rows: list[Row]) -> str:
    speed_ups = [(row.speed_up, row.title) for row in rows if row.speed_up is not None]
    if not speed_ups:
        return "No row has a speed-up."
    mean = geometric_mean(value for value, _ in speed_ups)
    lowest, title = min(speed_ups)
    return f"Speed-up over {len(speed_ups)} of these rows: geometric mean {mean:.2f}, minimum {lowest:.2f} ({title})."


def _speed_ups(rows: list[Row]) -> Iterator[str]:
    header = ["Row", "Tenspan, µs", "Fastest peer", "Peer, µs", "Speed-up", "Limit, µs", "Limited by"]
    for group in dict.fromkeys(row.group for row in rows if row.group not in NOT_SPEED_UPS):
        for sizes, description in SIZES.items():
            if chosen := [row for row in rows if (row.group, row.sizes) == (group, sizes)]:
                yield f"## {group.capitalize().replace('_', ' ')} rows at {description}"
                yield table(header, map(_speed_up_line, chosen))
                if group != "extra":
                    yield _summary(chosen)


def _changing_batches(rows: list[Row]) -> Iterator[str]:
    orders = {row.name: row for row in rows if row.group == "batches"}
    if len(orders) == 2 and (peer := orders["random"].peer):
        ours, theirs = (ratio(orders["random"].of(name), orders["repeated"].of(name)) for name in (OURS, peer.library))
        yield "## The cost of a changing batch"
        yield f"Random batches take {_figure(ours)} of the time of repeated ones; in {peer.library}, {_figure(theirs)}."


def _whole_yardstick(rows: list[Row]) -> Iterator[str]:
    chosen = {description: yardstick(rows, sizes) for sizes, description in SIZES.items()}
    if lines := [f"- At {description}. {_summary(part)}" for description, part in chosen.items() if part]:
        yield "## The whole yardstick"
        yield "\n".join(lines)


def _sweep(rows: list[Row]) -> Iterator[str]:
    timed = [(row, row.speed_up) for row in rows if row.group == "sweep" and row.speed_up is not None]
    if not timed:
        return
    yield "## The sweep"
    lines = []
    for family in dict.fromkeys(row.name for row, _ in timed):
        values = {row.sizes: value for row, value in timed if row.name == family}
        behind = ", ".join(f"{sizes}: {value:.2f}" for sizes, value in values.items() if value < CLEARLY_BEHIND)
        lines.append([family, str(len(values)), _figure(geometric_mean(values.values())), behind])
    yield table(["Family", "Rows", "Mean speed-up", f"Under {CLEARLY_BEHIND}"], lines)
    yield _summary([row for row, _ in timed])


def _small(row: Row) -> str:
    ours = row.of(OURS)
    forms = [entry for entry in row.entries if entry.library == "xtensor" and entry.seconds]
    shares = (f"{_figure(ratio(ours, form))} of the {_microseconds(form)} µs of {form.label}" for form in forms)
    return f"- {row.title}: {_microseconds(ours)} µs, which is {' and '.join(shares)}."


def _threads(row: Row) -> str:
    one, two = row.of(OURS, "1 thread"), row.of(OURS, "2 threads")
    ceiling = ratio(row.of(FMA, "1 thread"), row.of(FMA, "2 threads"))
    return (
        f"- {row.title}: two threads are {_figure(ratio(one, two))} times as fast as one "
        f"({_microseconds(two)} against {_microseconds(one)} µs); a bare FMA loop gains {_figure(ceiling)}."
    )


def _compile_time(row: Row) -> str:
    ours, xtensor = row.of(OURS), row.of("xtensor")
    share = f", which is {_figure(ratio(ours, xtensor))} of xtensor's {_figure(xtensor.best)} s" if xtensor else ""
    return f"- {row.title}: {_figure(ours.best if ours else None)} s{share}."


def _other_figures(rows: list[Row]) -> Iterator[str]:
    describe = {"small": _small, "threads": _threads, COMPILE_TIME: _compile_time}
    if lines := [describe[row.group](row) for row in rows if row.group in describe]:
        yield "## Small tensors, threads and compile time"
        yield "\n".join(lines)


def _all_times(results: Results) -> Iterator[str]:
    libraries = [*results.versions, MEMORY, FMA]
    if rows := [row for row in results.rows if row.group not in ("threads", COMPILE_TIME)]:
        yield "## Each library's best time, µs"
        yield table(["Row", *libraries], ([r.title, *(_microseconds(r.of(name)) for name in libraries)] for r in rows))


def errors_section(results: Results) -> Iterator[str]:
    """The forms that threw or gave a different result, if any did."""
    if results.errors:
        yield "## Not timed, because of an error"
        yield "\n".join(f"- {error}" for error in results.errors)


def render(results: Results) -> str:
    """The whole report. The figures that matter most come last, where a terminal leaves them in view."""
    versions = [f"{library} {version}" for library, version in results.versions.items()]
    parts = ["# Benchmarks", "\n".join(f"- {fact}" for fact in (results.processor, results.compiler, *versions))]
    parts += [*_all_times(results), *_speed_ups(results.rows), *_changing_batches(results.rows), *_sweep(results.rows)]
    parts += [*_other_figures(results.rows), *_whole_yardstick(results.rows)]
    return "\n\n".join([*parts, *errors_section(results)])
