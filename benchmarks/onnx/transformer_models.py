"""Exports an encoder and a decoder with seeded weights, in float and quantised, for the benchmarks and the tests.

    python -m benchmarks.onnx.transformer_models FOLDER

Their steps and ports are those of Hugging Face's BERT and Llama, so that the files look like the ones people deploy.
"""

import argparse
import io
import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.capi._pybind_state import quantize_matmul_4bits, quantize_matmul_8bits
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

Cache = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class EncoderSizes:
    """By default, those of MiniLM-L6. With `sdpa`, attention is `scaled_dot_product_attention`."""

    layers: int = 6
    width: int = 384
    heads: int = 12
    hidden: int = 1536
    vocabulary: int = 30522
    positions: int = 512
    sdpa: bool = False


@dataclass(frozen=True)
class DecoderSizes:
    """By default, those of SmolLM-135M. With `sdpa`, attention is `scaled_dot_product_attention`."""

    layers: int = 30
    width: int = 576
    heads: int = 9
    key_value_heads: int = 3
    hidden: int = 1536
    vocabulary: int = 49152
    sdpa: bool = True

    @property
    def head_width(self) -> int:
        return self.width // self.heads


TINY_ENCODER = EncoderSizes(layers=2, width=64, heads=4, hidden=128, vocabulary=256, positions=64)
TINY_DECODER = DecoderSizes(layers=2, width=64, heads=4, key_value_heads=2, hidden=160, vocabulary=256)


def split_heads(x: Tensor, heads: int, head_width: int) -> Tensor:
    return x.view(x.shape[0], x.shape[1], heads, head_width).transpose(1, 2)


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, head_width: int, sdpa: bool) -> Tensor:
    """Attention with a mask that is added, and the heads joined again."""
    if sdpa:
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, attn_mask=mask)
    else:
        mixed = torch.softmax(query @ key.transpose(2, 3) / math.sqrt(head_width) + mask, dim=-1) @ value
    return mixed.transpose(1, 2).reshape(query.shape[0], query.shape[2], -1)


class EncoderLayer(nn.Module):  # type: ignore[misc]
    def __init__(self, sizes: EncoderSizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.query, self.key, self.value, self.output = (nn.Linear(sizes.width, sizes.width) for _ in range(4))
        self.attention_norm = nn.LayerNorm(sizes.width, eps=1e-12)
        self.up = nn.Linear(sizes.width, sizes.hidden)
        self.down = nn.Linear(sizes.hidden, sizes.width)
        self.output_norm = nn.LayerNorm(sizes.width, eps=1e-12)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        heads, head_width = self.sizes.heads, self.sizes.width // self.sizes.heads
        query, key, value = (split_heads(layer(x), heads, head_width) for layer in (self.query, self.key, self.value))
        x = self.attention_norm(self.output(attend(query, key, value, mask, head_width, self.sizes.sdpa)) + x)
        return self.output_norm(self.down(nn.functional.gelu(self.up(x))) + x)


class Encoder(nn.Module):  # type: ignore[misc]
    """Takes `input_ids` and `attention_mask`, and gives the last hidden state."""

    def __init__(self, sizes: EncoderSizes, seed: int = 0) -> None:
        super().__init__()
        self.sizes = sizes
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.words = nn.Embedding(sizes.vocabulary, sizes.width)
            self.positions = nn.Embedding(sizes.positions, sizes.width)
            self.norm = nn.LayerNorm(sizes.width, eps=1e-12)
            self.layers = nn.ModuleList(EncoderLayer(sizes) for _ in range(sizes.layers))
            for module in self.modules():
                if isinstance(module, nn.Linear):
                    nn.init.normal_(module.weight, std=module.in_features**-0.5)
                elif isinstance(module, nn.LayerNorm):
                    nn.init.normal_(module.weight, mean=1, std=0.1)
                    nn.init.normal_(module.bias, std=0.1)
        self.register_buffer("position_ids", torch.arange(sizes.positions)[None])
        self.requires_grad_(False).eval()

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        x = self.norm(self.words(input_ids) + self.positions(self.position_ids[:, : input_ids.shape[1]]))
        mask = (1.0 - attention_mask[:, None, None, :].to(x.dtype)) * torch.finfo(x.dtype).min
        for layer in self.layers:
            x = layer(x, mask)
        return x


class RmsNorm(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(1 + 0.1 * torch.randn(width))

    def forward(self, x: Tensor) -> Tensor:
        return self.weight * (x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-5))


def projection(inputs: int, outputs: int, gain: float) -> nn.Linear:
    """A layer with no bias, whose outputs are about `gain` times as large as its inputs."""
    layer = nn.utils.skip_init(nn.Linear, inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=gain / math.sqrt(inputs))
    return layer


def rotate(x: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    half = x.shape[-1] // 2
    return x * cosines + torch.cat((-x[..., half:], x[..., :half]), dim=-1) * sines


def repeat_heads(x: Tensor, times: int) -> Tensor:
    if times == 1:
        return x
    batch, heads, length, width = x.shape
    return x[:, :, None, :, :].expand(batch, heads, times, length, width).reshape(batch, heads * times, length, width)


def causal_mask(attention_mask: Tensor, past_length: int, length: int) -> Tensor:
    """Hides later positions and padding."""
    lowest = torch.finfo(torch.float32).min
    total = attention_mask.shape[-1]
    mask = torch.full((length, total), lowest)
    mask = mask * (torch.arange(total) > torch.arange(past_length, past_length + length).reshape(-1, 1))
    mask = mask[None, None, :, :].expand(attention_mask.shape[0], 1, -1, -1)
    return mask.masked_fill(mask + attention_mask[:, None, None, :] == 0, lowest)


class DecoderLayer(nn.Module):  # type: ignore[misc]
    def __init__(self, sizes: DecoderSizes, gain: float) -> None:
        super().__init__()
        self.sizes = sizes
        shared_width = sizes.key_value_heads * sizes.head_width
        self.input_layernorm = RmsNorm(sizes.width)
        # Attention is sharp, so that a fault in the cache or the positions changes the tokens.
        self.q_proj = projection(sizes.width, sizes.width, 1.5)
        self.k_proj = projection(sizes.width, shared_width, 1.5)
        self.v_proj = projection(sizes.width, shared_width, 1)
        self.o_proj = projection(sizes.width, sizes.width, gain)
        self.post_attention_layernorm = RmsNorm(sizes.width)
        self.gate_proj = projection(sizes.width, sizes.hidden, 1)
        self.up_proj = projection(sizes.width, sizes.hidden, 1)
        self.down_proj = projection(sizes.hidden, sizes.width, gain)

    def forward(self, x: Tensor, mask: Tensor, cosines: Tensor, sines: Tensor, past: Cache) -> tuple[Tensor, Cache]:
        sizes = self.sizes
        normed = self.input_layernorm(x)
        query = split_heads(self.q_proj(normed), sizes.heads, sizes.head_width)
        key = split_heads(self.k_proj(normed), sizes.key_value_heads, sizes.head_width)
        value = split_heads(self.v_proj(normed), sizes.key_value_heads, sizes.head_width)
        cosines, sines = cosines.unsqueeze(1), sines.unsqueeze(1)
        query, key = rotate(query, cosines, sines), rotate(key, cosines, sines)
        present = torch.cat((past[0], key), dim=-2), torch.cat((past[1], value), dim=-2)
        keys, values = (repeat_heads(part, sizes.heads // sizes.key_value_heads) for part in present)
        x = x + self.o_proj(attend(query, keys, values, mask[:, :, :, : keys.shape[-2]], sizes.head_width, sizes.sdpa))
        normed = self.post_attention_layernorm(x)
        return x + self.down_proj(nn.functional.silu(self.gate_proj(normed)) * self.up_proj(normed)), present


class Decoder(nn.Module):  # type: ignore[misc]
    """Takes tokens, a mask, positions and each layer's past key and value, and gives logits and the present ones.

    The default seed is one with which the tiny decoder's best logits lead by clear margins.
    """

    def __init__(self, sizes: DecoderSizes, seed: int = 5) -> None:
        super().__init__()
        self.sizes = sizes
        scale = 3 / math.sqrt(sizes.width)  # Logits then spread about as widely as a trained model's.
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.embed_tokens = nn.Embedding.from_pretrained(scale * torch.randn(sizes.vocabulary, sizes.width))
            gain = 4 * scale / math.sqrt(sizes.layers)  # The layers outweigh the last token, or a few would repeat.
            self.layers = nn.ModuleList(DecoderLayer(sizes, gain) for _ in range(sizes.layers))
            self.norm = RmsNorm(sizes.width)
            # With tied embeddings and no change of signs, each token would only predict itself.
            self.norm.weight.data[::2] *= -1
        self.register_buffer("inv_freq", 10000 ** -(torch.arange(0, sizes.head_width, 2) / sizes.head_width))
        self.requires_grad_(False).eval()

    def forward(self, input_ids: Tensor, attention_mask: Tensor, position_ids: Tensor, *past: Tensor) -> list[Tensor]:
        x = self.embed_tokens(input_ids)
        mask = causal_mask(attention_mask, past[0].shape[2], input_ids.shape[1])
        frequencies = self.inv_freq[None, :, None].expand(position_ids.shape[0], -1, 1)
        angles = (frequencies @ position_ids[:, None, :].float()).transpose(1, 2)
        angles = torch.cat((angles, angles), dim=-1)
        cosines, sines = angles.cos(), angles.sin()
        presents: list[Tensor] = []
        for number, layer in enumerate(self.layers):
            x, present = layer(x, mask, cosines, sines, past[2 * number : 2 * number + 2])
            presents += present
        return [nn.functional.linear(self.norm(x), self.embed_tokens.weight), *presents]

    def zero_cache(self, batch: int, length: int = 0) -> list[Tensor]:
        sizes = self.sizes
        return [torch.zeros(batch, sizes.key_value_heads, length, sizes.head_width) for _ in range(2 * sizes.layers)]


def greedy_tokens(decoder: Decoder, prompt: Sequence[int], count: int) -> tuple[list[int], float]:
    """The tokens that PyTorch picks after `prompt`, and the least by which one's logit beat the next best."""
    tokens: list[int] = []
    margin = math.inf
    cache = decoder.zero_cache(1)
    fresh = list(prompt)
    for _ in range(count):
        total = len(prompt) + len(tokens)
        mask, positions = torch.ones(1, total, dtype=torch.int64), torch.arange(total - len(fresh), total)[None]
        logits, *cache = decoder(torch.tensor([fresh]), mask, positions, *cache)
        best = logits[0, -1].topk(2)
        margin = min(margin, float(best.values[0] - best.values[1]))
        fresh = [int(best.indices[0])]
        tokens += fresh
    return tokens, margin


Ports = dict[str, dict[int, str]]  # Each name, with its open axes.


def export(module: nn.Module, example: Iterable[Tensor], inputs: Ports, outputs: Ports, opset: int) -> onnx.ModelProto:
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            module,
            tuple(example),
            file,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=inputs | outputs,
            opset_version=opset,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def export_encoder(encoder: Encoder, opset: int = 17) -> onnx.ModelProto:
    """Before opset 17 a layer norm is spelled out, and before opset 20 so is GELU."""
    axes = {0: "batch_size", 1: "sequence_length"}
    example = (torch.ones(2, 3, dtype=torch.int64) for _ in range(2))
    return export(encoder, example, {"input_ids": axes, "attention_mask": axes}, {"last_hidden_state": axes}, opset)


def drop_unread(graph: onnx.GraphProto) -> None:
    """Removes the nodes and weights that no output needs."""
    needed = {output.name for output in graph.output}
    for place in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[place].output):
            del graph.node[place]
        else:
            needed.update(graph.node[place].input)
    for place in reversed(range(len(graph.initializer))):
        if graph.initializer[place].name not in needed:
            del graph.initializer[place]


def tie_embeddings(graph: onnx.GraphProto) -> None:
    """Replaces the transposed copy of the embeddings, which the exporter makes for the logits, by a Transpose node."""
    place, head = next((place, node) for place, node in enumerate(graph.node) if "logits" in node.output)
    head.input[1] = "embed_tokens.weight_transposed"
    graph.node.insert(place, onnx.helper.make_node("Transpose", ["embed_tokens.weight"], [head.input[1]], perm=[1, 0]))
    drop_unread(graph)


def export_decoder(decoder: Decoder, opset: int = 17) -> onnx.ModelProto:
    """With the ports that Optimum gives a decoder."""
    axes = {0: "batch_size", 1: "sequence_length"}
    total = "past_sequence_length + sequence_length"
    inputs = {"input_ids": axes, "attention_mask": {0: "batch_size", 1: total}, "position_ids": axes}
    outputs = {"logits": axes}
    for part in (f"{number}.{kind}" for number in range(decoder.sizes.layers) for kind in ("key", "value")):
        inputs[f"past_key_values.{part}"] = {0: "batch_size", 2: "past_sequence_length"}
        outputs[f"present.{part}"] = {0: "batch_size", 2: total}
    example = [torch.ones(2, length, dtype=torch.int64) for length in (3, 8, 3)] + decoder.zero_cache(2, length=5)
    model = export(decoder, example, inputs, outputs, opset)
    tie_embeddings(model.graph)
    return model


def quantise_in_blocks(matrix: np.ndarray, bits: int, block: int, symmetric: bool) -> dict[str, np.ndarray]:
    """The inputs of a MatMulNBits node, by name, for a matrix of inputs by outputs."""
    inputs, outputs = matrix.shape
    blocks = math.ceil(inputs / block)
    levels = np.zeros((outputs, blocks, block * bits // 8), np.uint8)
    scales = np.zeros((outputs, blocks), matrix.dtype)
    zero_points = np.zeros((outputs, math.ceil(blocks * bits / 8)), np.uint8)
    routine = {4: quantize_matmul_4bits, 8: quantize_matmul_8bits}[bits]
    routine(levels, np.ascontiguousarray(matrix), scales, zero_points, block, outputs, inputs, symmetric)
    return {f"Q{bits}": levels, "scales": scales} | ({} if symmetric else {"zero_points": zero_points})


def with_block_weights(
    model: onnx.ModelProto, bits: int = 4, block: int = 32, symmetric: bool = True, accuracy_level: int = 0
) -> onnx.ModelProto:
    """A copy in which each MatMul by a weight, or by a transposed one such as tied embeddings, is a MatMulNBits.

    ONNX Runtime's compiled routine does the rounding. Its `MatMulNBitsQuantizer` writes the same nodes, but needs the
    package onnx-ir, and leaves transposed weights in float.
    """
    result = onnx.ModelProto()
    result.CopyFrom(model)
    graph = result.graph
    matrices = {
        weight.name: onnx.numpy_helper.to_array(weight) for weight in graph.initializer if len(weight.dims) == 2
    }
    for node in graph.node:
        if node.op_type == "Transpose" and node.input[0] in matrices:
            matrices[node.output[0]] = matrices[node.input[0]].T
        elif node.op_type == "MatMul" and node.input[1] in matrices:
            name = node.input.pop()
            for part, array in quantise_in_blocks(matrices[name], bits, block, symmetric).items():
                graph.initializer.append(onnx.numpy_helper.from_array(array, f"{name}_{part}"))
                node.input.append(f"{name}_{part}")
            attributes = dict(zip("KN", matrices[name].shape, strict=True), bits=bits, block_size=block)
            attributes |= {"accuracy_level": accuracy_level} if accuracy_level else {}
            node.attribute.extend(onnx.helper.make_attribute(*attribute) for attribute in attributes.items())
            node.op_type, node.domain = "MatMulNBits", "com.microsoft"
    drop_unread(graph)
    result.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return result


def save_with_external_data(model: onnx.ModelProto, path: Path) -> None:
    """Moves the weights out of `model`, to a file beside `path`."""
    data = path.with_name(f"{path.name}_data")
    data.unlink(missing_ok=True)  # onnx would append to it.
    onnx.save(model, path, save_as_external_data=True, location=data.name)


def write_encoders(folder: Path, encoder: Encoder, name: str = "encoder") -> None:
    """Writes NAME.onnx, and NAME_int8.onnx, which is quantised dynamically."""
    onnx.save(export_encoder(encoder), folder / f"{name}.onnx")
    quantize_dynamic(folder / f"{name}.onnx", folder / f"{name}_int8.onnx", weight_type=QuantType.QInt8)


def write_decoders(folder: Path, decoder: Decoder, name: str = "decoder") -> None:
    """Writes NAME.onnx, NAME_q4.onnx, and NAME_q4_int8.onnx, whose `accuracy_level` of 4 allows 8-bit activations."""
    model = export_decoder(decoder)
    save_with_external_data(with_block_weights(model), folder / f"{name}_q4.onnx")
    save_with_external_data(with_block_weights(model, accuracy_level=4), folder / f"{name}_q4_int8.onnx")
    save_with_external_data(model, folder / f"{name}.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(description="Exports the benchmarks' transformers.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    write_encoders(folder, Encoder(EncoderSizes()))
    write_decoders(folder, Decoder(DecoderSizes()))


if __name__ == "__main__":
    main()
