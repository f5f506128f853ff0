"""The programs of examples/onnx."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from graphs import FOLDER, model_of, needs_real_files, node, normal


class Examples(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def printed(self, status, program, *arguments):
        command = [Path(os.environ["TENSPAN_ONNX_EXAMPLES"]) / program, *arguments]
        result = subprocess.run(command, cwd=self.folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def test_the_tool(self):
        inputs = {"x": normal(2, 3), "z": normal(3)}
        onnx.save(model_of([node("Sub", "x,z", name="less")], inputs), self.folder / "a.onnx")
        np.savez(self.folder / "x.npz", x=inputs["x"])
        np.save(self.folder / "z.npy", inputs["z"])
        given = ("a.onnx", "x.npz", "z=z.npy")
        self.assertRegex(self.printed(0, "model_tool", "inspect", "a.onnx"), r"(?s)input z: float32.* 1 Sub")
        self.printed(0, "model_tool", "run", *given, "--output", "y.npy")
        self.printed(0, "model_tool", "run", *given, "--output", "y.npz", "--no-optimize")
        np.testing.assert_array_equal(np.load(self.folder / "y.npy"), inputs["x"] - inputs["z"])
        np.testing.assert_array_equal(np.load(self.folder / "y.npz")["y"], inputs["x"] - inputs["z"])
        self.assertIn("Sub  less", self.printed(0, "model_tool", "time", *given))
        self.assertIn("NAME=z.npy", self.printed(1, "model_tool", "time", "a.onnx", "z.npy"))
        self.assertIn("usage", self.printed(2, "model_tool", "run", *given))

    def test_the_decoder_picks_pytorchs_tokens(self):
        arguments = ("decoder.onnx", "80", "5", "17", "200")
        command = [sys.executable, "-B", Path(__file__).with_name("write_decoder.py"), *arguments]
        expected = subprocess.check_output(command, cwd=self.folder, text=True)
        self.assertEqual(len(expected.split()), 80)
        self.assertEqual(self.printed(0, "generate_tokens", *arguments), expected)

    def test_other_versions_of_policy_are_refused(self):
        for version, advice in ((1, "train it again"), (4, "older ML-Agents")):
            weights = {"version_number": np.float32([version]), "memory_size": np.float32([0])}
            onnx.save(model_of([], {}, weights, "version_number,memory_size"), self.folder / "a.onnx")
            self.assertRegex(self.printed(1, "play_agents", "a.onnx"), f"model version {version}.*{advice}")

    @needs_real_files
    def test_policies(self):
        hallway = self.printed(0, "play_agents", FOLDER / "mla_Hallway.onnx")
        self.assertRegex(hallway, r"step 3\n.*actions: [1-4] \| [1-4] \| [1-4]\n.*memory: [1-9][.\d]+ \| 0 \| [1-9]")
        for name in ("3DBall", "Sorter", "Visual3DBall", "GridFoodCollector"):
            self.assertRegex(self.printed(0, "play_agents", FOLDER / f"mla_{name}.onnx"), r"step 6\n.*actions")
        self.assertIn("version 2 and a memory", self.printed(1, "play_agents", *FOLDER.glob("*obsolete*")))
        self.assertIn("no ML-Agents policy", self.printed(1, "play_agents", FOLDER / "mnist_cntk.onnx"))

    @needs_real_files
    def test_speech(self):
        model, sound = FOLDER / "silero_vad.onnx", FOLDER / "silero_test.wav"
        self.assertRegex(
            self.printed(0, "find_speech", model, sound), r"^speech from 0.03 s to 2.0\d s\nspeech from 2.69 s"
        )
        (self.folder / "cut.wav").write_bytes(sound.read_bytes()[:30])
        self.assertIn("cut short", self.printed(1, "find_speech", model, "cut.wav"))
        self.assertIn("no WAV file", self.printed(1, "find_speech", model, model))


if __name__ == "__main__":
    unittest.main()
