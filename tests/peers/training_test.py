"""From equal weights, a hundred steps of training follow PyTorch's, and PyTorch loads the checkpoint."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn import functional


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(2, 4, 3, padding=1)
        self.norm = nn.BatchNorm2d(4)
        self.table = nn.Embedding(20, 5)
        self.lstm = nn.LSTM(5, 6, batch_first=True)
        self.rows = nn.LayerNorm(42)
        self.last = nn.Linear(42, 3)

    def forward(self, images, words):
        seen = functional.max_pool2d(self.norm(self.conv(images)).relu(), 2).flatten(1)
        steps = self.lstm(self.table(words))[0]
        read = functional.scaled_dot_product_attention(steps, steps, steps, is_causal=True).mean(1)
        return self.last(self.rows(torch.cat([seen, read], 1)))


def their_losses(model, batches):
    optimizer = torch.optim.Adagrad(model.parameters(), 0.05, eps=1e-3)
    for images, words, labels in zip(*batches.values(), strict=True):
        optimizer.zero_grad()
        loss = functional.cross_entropy(model(images, words), labels)
        loss.backward()
        # Its own clipping adds 1e-6 to the norm.
        scale = min(1, 1 / nn.utils.get_total_norm([own.grad for own in model.parameters()]))
        for own in model.parameters():
            own.grad *= scale
        optimizer.step()
        yield loss.detach()


def our_checkpoint(start):
    with tempfile.TemporaryDirectory() as folder:
        first, last = Path(folder, "start.safetensors"), Path(folder, "end.safetensors")
        save_file(start, first)
        subprocess.run([os.environ["TENSPAN_TRAINING_RUN"], first, last], check=True)
        return load_file(last)


class Training(unittest.TestCase):
    def follow(self, dtype, tolerance):
        torch.manual_seed(3)
        model = Model().to(dtype)
        words = torch.randint(20, (100, 16, 7))
        labels = words[..., 0] % 3
        images = torch.randn(100, 16, 2, 6, 6, dtype=dtype) + 0.3 * labels[..., None, None, None]
        batches = {"images": images, "words": words, "labels": labels}
        checkpoint = our_checkpoint(model.state_dict() | batches)

        expected = torch.stack(list(their_losses(model, batches)))
        self.assertLess(expected[-10:].mean(), expected[:10].mean() / 2)
        torch.testing.assert_close(checkpoint.pop("losses"), expected, rtol=0, atol=tolerance)
        loaded = Model().to(dtype)
        loaded.load_state_dict({name: own for name, own in checkpoint.items() if not name.startswith("optimizer.")})
        loaded.norm.num_batches_tracked = model.norm.num_batches_tracked
        torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=10 * tolerance)

    def test_doubles(self):
        self.follow(torch.float64, 1e-11)

    def test_floats(self):
        self.follow(torch.float32, 1e-3)


if __name__ == "__main__":
    unittest.main()
