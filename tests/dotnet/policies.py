"""Games for ML-Agents policies, and a check of how they were played against ONNX Runtime.

policies.py write FOLDER    a folder in it for each policy, with what its agents see
policies.py check FOLDER    once Player has saved its results there
"""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

STEPS, AGENTS = 20, 3
REAL = ("mla_Hallway", "mla_3DBall", "mla_Sorter", "mla_GridFoodCollector")
REFUSED = {
    "mnist_cntk": "no ML-Agents policy",
    "mlatest23_discrete1vis0vec_2_3action_obsolete_recurr_v1_0": "exported wrongly",
}
GENERATED = """
<ir_version: 8, opset_import: ["" : 17]>
policy (float[batch, 4] obs_0, float[batch, 3] action_masks, float[batch, 1, 3] recurrent_in)
    => (float[1] version_number, float[1] memory_size, float[1, 1] discrete_action_output_shape,
        int64[batch, 1] discrete_actions, int64[batch, 1] deterministic_discrete_actions,
        float[batch, 1, 3] recurrent_out) {
    version_number = Constant <value = float[1] {3}> ()
    memory_size = Constant <value = float[1] {3}> ()
    discrete_action_output_shape = Constant <value = float[1, 1] {3}> ()
    second = Constant <value = int64[1] {1}> ()
    seen = MatMul(obs_0, weights)
    remembered = Flatten(recurrent_in)
    total = Add(seen, remembered)
    memory = Tanh(total)
    recurrent_out = Unsqueeze(memory, second)
    chances = Softmax(total)
    allowed = Mul(chances, action_masks)
    discrete_actions = ArgMax <axis = 1> (allowed)
    deterministic_discrete_actions = Identity(discrete_actions)
}"""
random = np.random.default_rng(1)


def write_game(folder):
    model = onnx.load(folder / "policy.onnx")
    game = {
        "ends": random.random((STEPS, AGENTS)) < 0.1,
        "deterministic": any(port.name.startswith("deterministic_") for port in model.graph.output),
    }
    for port in model.graph.input:
        shape = (STEPS, AGENTS, *(axis.dim_value for axis in port.type.tensor_type.shape.dim[1:]))
        if port.name == "action_masks":
            game[port.name] = np.ones(shape, np.float32)
            game[port.name][::2, :, 0] = 0
        elif "obs" in port.name:
            game[port.name] = random.random(shape, np.float32)
    np.savez(folder / "game.npz", **game)


def write(folder):
    model = onnx.parser.parse_model(GENERATED)
    model.graph.initializer.append(numpy_helper.from_array(random.standard_normal((4, 3), np.float32), "weights"))
    (folder / "generated").mkdir(parents=True)
    onnx.save(model, folder / "generated" / "policy.onnx")
    for name in (*REAL, *REFUSED):
        path = Path(os.environ.get("TENSPAN_TEST_DATA", ""), "onnx", f"{name}.onnx")
        if "TENSPAN_TEST_DATA" not in os.environ or not path.exists():
            print(f"NOT RUN: {name}, since TENSPAN_TEST_DATA has no such model")
            continue
        (folder / name).mkdir()
        shutil.copy(path, folder / name / "policy.onnx")
    for game in sorted(folder.iterdir()):
        write_game(game)


def play_reference(folder, game):
    """Each output of ONNX Runtime, over all the steps."""
    session = onnxruntime.InferenceSession(folder / "policy.onnx")
    names = [port.name for port in session.get_outputs()]
    inputs, steps = {}, []
    for step in range(STEPS):
        for port in session.get_inputs():
            if port.name in game:
                inputs[port.name] = game[port.name][step]
            elif step == 0:
                inputs[port.name] = np.zeros((AGENTS, *port.shape[1:]), np.float32)
            else:
                inputs[port.name] = steps[-1]["recurrent_out"] * ~game["ends"][step - 1, :, None, None]
        steps.append(dict(zip(names, session.run(None, inputs), strict=True)))
    return {name: np.stack([outputs[name] for outputs in steps]).ravel() for name in names}


def check_game(folder):
    game, played = np.load(folder / "game.npz"), np.load(folder / "played.npz")
    reference = play_reference(folder, game)
    pairs = {
        "memories": "recurrent_out",
        "continuous": "deterministic_continuous_actions",
        "discrete": "deterministic_discrete_actions",
        "log_chances": "discrete_actions" if reference["version_number"][0] == 2 else None,
    }
    compared = [ours for ours, theirs in pairs.items() if theirs in reference]
    assert compared, f"{folder.name} has nothing to compare"
    for ours in compared:
        np.testing.assert_allclose(played[ours], reference[pairs[ours]], 1e-3, 1e-3, err_msg=f"{folder.name}: {ours}")
    if played["discrete"].size > 0:
        first_branch = played["discrete"].reshape(STEPS, AGENTS, -1)[:, :, :1]
        assert np.take_along_axis(game["action_masks"], first_branch, 2).all(), f"{folder.name} took a masked action"
    print(f"{folder.name}: {STEPS} steps agree with ONNX Runtime in {', '.join(compared)}")


def check(folder):
    onnxruntime.set_default_logger_severity(3)
    for game in sorted(folder.iterdir()):
        refusal = (game / "refusal.txt").read_text() if (game / "refusal.txt").exists() else ""
        if game.name in REFUSED:
            assert REFUSED[game.name] in refusal, f"{game.name} was not refused rightly: {refusal}"
        else:
            assert not refusal, f"{game.name}: {refusal}"
            check_game(game)


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
