"""Checks each contender of a row against PyTorch, then times them in turns."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import torch

from ..results import MEMORY, OURS, Entry, Row
from .cases import FOURIER, LINALG, MATMUL, SMALL, Case, Input
from .library import ContenderError, Library

PYTORCH = "PyTorch"
CUBLAS = "cuBLAS"

Repeat = Callable[[int], None]


@dataclass(frozen=True)
class Effort:
    """How long to measure. A row with very slow calls gets fewer rounds, to stay near `row_seconds`."""

    rounds: int
    stretch_seconds: float
    row_seconds: float


@dataclass(frozen=True)
class _Form:
    library: str
    operation: str
    inputs: list[torch.Tensor]
    expected: torch.Tensor
    tolerance: float


def _check_agreement(actual: torch.Tensor, expected: torch.Tensor, tolerance: float) -> None:
    if tolerance == 0:
        agrees = actual == expected
    else:
        magnitude = expected.float().abs()
        agrees = (actual.float() - expected.float()).abs() <= tolerance * (magnitude + magnitude.mean())
    if not agrees.all():
        index = int(agrees.flatten().byte().argmin())
        found, wanted = actual.flatten()[index].item(), expected.flatten()[index].item()
        raise ContenderError(f"element {index} is {found}, not {wanted}")


def _checked(library: Library, form: _Form, trials: ExitStack) -> Repeat:
    trial = trials.enter_context(library.trial(form.operation, form.inputs, bare=form.library != OURS))
    actual = torch.empty_like(form.expected, memory_format=torch.contiguous_format)
    trial.deliver(actual)
    _check_agreement(actual, form.expected, form.tolerance)
    return trial.repeat


def _peer(case: Case, inputs: list[torch.Tensor]) -> Repeat:
    def repeat(count: int) -> None:
        for _ in range(count):
            case.peer(*inputs)

    return repeat


def _take_turns(library: Library, contenders: dict[str, Repeat], effort: Effort) -> list[Entry]:
    first = {name: max(library.seconds_each(repeat, 1), 1e-6) for name, repeat in contenders.items()}
    counts = {name: max(1, round(effort.stretch_seconds / seconds)) for name, seconds in first.items()}
    round_seconds = sum(first[name] * (counts[name] + 1) for name in contenders)
    rounds = min(effort.rounds, max(3, int(effort.row_seconds / round_seconds)))
    entries = [Entry(name, "", "", []) for name in contenders]
    for turn in range(rounds):
        # Each goes first equally often, as a device that has just been busy runs at a lower clock.
        shift = turn % len(entries)
        for entry in entries[shift:] + entries[:shift]:
            entry.seconds.append(library.seconds_each(contenders[entry.library], counts[entry.library]))
    return entries


def _forms(case: Case, inputs: list[torch.Tensor], expected: torch.Tensor, byte_count: int) -> list[_Form]:
    forms = [_Form(OURS, case.operation, inputs, expected, case.tolerance)]
    if case.operation.startswith("matmul"):
        forms.append(_Form(CUBLAS, case.operation, inputs, expected, case.tolerance))
    elif case.group not in (FOURIER, LINALG, SMALL):
        # A copy reads and writes each byte, so half as many make the same traffic.
        source = Input((byte_count // 2,), torch.uint8, bound=256).make(expected.device.type)
        forms.append(_Form(MEMORY, "copy", [source], source, 0))
    return forms


def race(library: Library, case: Case, sizes: str, device: str, effort: Effort) -> Row:
    """The row's times. A contender that throws or disagrees with PyTorch has an error instead."""
    torch.set_float32_matmul_precision("high" if case.tf32 else "highest")
    inputs = [operand.make(device) for operand in case.inputs]
    expected = case.peer(*inputs)
    byte_count = sum(tensor.nbytes for tensor in (*inputs, expected))
    contenders, errors = {PYTORCH: _peer(case, inputs)}, []
    with ExitStack() as trials:
        for form in _forms(case, inputs, expected, byte_count):
            try:
                contenders[form.library] = _checked(library, form, trials)
            except ContenderError as error:
                errors.append(Entry(form.library, "", str(error), []))
        entries = _take_turns(library, contenders, effort)
    shown = case.inputs if case.group == MATMUL else case.inputs[:1]
    shapes = " by ".join(" x ".join(map(str, operand.shape)) for operand in shown)
    multiply_adds = expected.numel() * inputs[0].shape[-1] if case.group == MATMUL else 0
    return Row(
        case.group, case.operation, sizes, f"{case.title}, {shapes}", entries + errors, byte_count, multiply_adds
    )
