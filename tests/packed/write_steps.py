"""usage: write_steps.py MODEL OUTPUT

Runs the Hallway policy on ONNX Runtime, and writes each step as the struct Step of programs/hallway.c.
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime

AGENTS = 3
STEPS = 20
ERRORS_ONLY = 3


def observe(generator: np.random.Generator) -> dict[str, np.ndarray]:
    # The policy draws its action, so two runners agree on it only if the mask allows just one.
    return {
        "obs_0": generator.random((AGENTS, 105), np.float32),
        "obs_1": generator.random((AGENTS, 3), np.float32),
        "action_masks": np.eye(5, dtype=np.float32)[generator.integers(5, size=AGENTS)],
    }


def write_steps(model: Path, output: Path) -> None:
    options = onnxruntime.SessionOptions()
    # The model declares its state for one agent, of which each step would warn.
    options.log_severity_level = ERRORS_ONLY
    session = onnxruntime.InferenceSession(model, options)
    generator = np.random.default_rng(1)
    memory = np.zeros((AGENTS, 1, 128), np.float32)
    with output.open("wb") as file:
        for _ in range(STEPS):
            inputs = observe(generator)
            memory, actions = session.run(["recurrent_out", "discrete_actions"], inputs | {"recurrent_in": memory})
            for array in (*inputs.values(), memory, actions):
                file.write(array.astype("<f4").tobytes())


if __name__ == "__main__":
    write_steps(Path(sys.argv[1]), Path(sys.argv[2]))
