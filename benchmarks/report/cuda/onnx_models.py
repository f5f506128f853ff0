"""Checks ONNX sessions on a GPU against the host, and times them beside ONNX Runtime's CUDA provider."""

import argparse
import importlib
import importlib.util
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

LARGEST_DIFFERENCE = 1e-3
ROUNDS = 3

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Case:
    """Inputs with no value here are standard normal."""

    file: str
    output: str
    shapes: dict[str, Shape]
    values: dict[str, int] = field(default_factory=dict)


CASES = (
    Case("mla_3DBall", "deterministic_continuous_actions", {"obs_0": (1, 8)}),
    Case(
        "mla_Hallway",
        "recurrent_out",
        {"obs_0": (1, 105), "obs_1": (1, 3), "action_masks": (1, 5), "recurrent_in": (1, 1, 128)},
        {"action_masks": 1},
    ),
    Case("mnist_cntk", "Plus214_Output_0", {"Input3": (1, 1, 28, 28)}),
    Case("silero_vad", "stateN", {"input": (1, 576), "state": (2, 1, 128), "sr": ()}, {"sr": 16000}),
    Case("mla_Visual3DBall", "deterministic_continuous_actions", {"obs_0": (1, 12, 84, 84)}),
    Case("ultraface_RFB_320", "scores", {"input": (1, 3, 240, 320)}),
    Case("basic_pitch_nmp", "StatefulPartitionedCall:2", {"serving_default_input_2:0": (1, 43844, 1)}),
    Case("resnet18", "output", {"image": (1, 3, 224, 224)}),
    Case("mobilenet_v3", "output", {"image": (1, 3, 224, 224)}),
    Case(
        "encoder",
        "last_hidden_state",
        {"input_ids": (1, 128), "attention_mask": (1, 128)},
        {"input_ids": 7, "attention_mask": 1},
    ),
)


def run_tenspan(program: Path, model: Path, case: Case, seconds: float) -> tuple[float, float]:
    """The largest difference from the host's output, as a share of its largest element, and the microseconds."""
    inputs = [f"{name}={','.join(map(str, shape))}={case.values.get(name, '')}" for name, shape in case.shapes.items()]
    printed = subprocess.check_output([str(program), str(model), case.output, str(seconds), *inputs], text=True)
    difference, microseconds = map(float, printed.split())
    return difference, microseconds


def has_peer() -> bool:
    """Whether ONNX Runtime is here, with its CUDA provider."""
    if importlib.util.find_spec("onnxruntime") is None:
        return False
    return "CUDAExecutionProvider" in importlib.import_module("onnxruntime").get_available_providers()


def time_peer(model: Path, case: Case, seconds: float) -> float:
    """The least microseconds. As for Tenspan, inputs and outputs are on the host, and products are in full float32."""
    numpy, onnxruntime = importlib.import_module("numpy"), importlib.import_module("onnxruntime")
    session = onnxruntime.InferenceSession(model, providers=[("CUDAExecutionProvider", {"use_tf32": 0})])
    types = {port.name: "int64" if port.type == "tensor(int64)" else "float32" for port in session.get_inputs()}
    inputs = {
        name: numpy.full(shape, case.values.get(name, numpy.random.standard_normal(shape)), types[name])
        for name, shape in case.shapes.items()
    }
    session.run([case.output], inputs)
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        session.run([case.output], inputs)
        times.append(time.perf_counter() - start)
    return min(times) * 1e6


def measure(program: Path, model: Path, case: Case, rehearses: bool) -> tuple[bool, str]:
    """Whether the GPU agrees with the host, and the table's row."""
    seconds, races = (1e-9, False) if rehearses else (0.2, has_peer())
    ours, theirs = [], []
    try:
        for _ in range(ROUNDS if races else 1):
            ours.append(run_tenspan(program, model, case, seconds))
            theirs += [time_peer(model, case, seconds)] if races else []
    except subprocess.CalledProcessError:
        return False, f"| {case.file} | failed | | | |"
    difference, least = ours[0][0], min(microseconds for _, microseconds in ours)
    peer = f"{min(theirs):.0f} | {min(theirs) / least:.2f}" if races else "not run |"
    own = "not timed" if rehearses else f"{least:.0f}"
    return difference <= LARGEST_DIFFERENCE, f"| {case.file} | {difference:.1e} | {own} | {peer} |"


def main() -> int:
    """Writes the table, and fails unless there are models and all agree."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("report", type=Path)
    parser.add_argument("folders", type=Path, nargs="+", help="where the models may be")
    parser.add_argument("--rehearse", action="store_true", help="only the small models, once each")
    options = parser.parse_args()
    cases = CASES[:4] if options.rehearse else CASES
    paths = [(folder / f"{case.file}.onnx", case) for case in cases for folder in options.folders]
    results = [measure(options.program, path, case, options.rehearse) for path, case in paths if path.exists()]
    heading = [
        "| Model | Difference from the host | Tenspan, µs | ONNX Runtime, µs | Speed-up |",
        "|---|--:|--:|--:|--:|",
    ]
    options.report.write_text("\n".join([*heading, *(row for _, row in results), ""]))
    agreeing = sum(agrees for agrees, _ in results)
    peer = "" if has_peer() else "; ONNX Runtime with CUDA is not installed"
    print(f"{agreeing} of {len(results)} models agree with the host{peer}")
    return 0 if results and agreeing == len(results) else 1


if __name__ == "__main__":
    sys.exit(main())
