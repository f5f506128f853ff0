"""Writes a tiny decoder, and prints the tokens that PyTorch picks: write_decoder.py FILE COUNT TOKEN..."""

import sys

import onnx

from benchmarks.onnx.transformer_models import TINY_DECODER, Decoder, export_decoder, greedy_tokens

decoder = Decoder(TINY_DECODER, 0)
onnx.save(export_decoder(decoder), sys.argv[1])
print(*greedy_tokens(decoder, [int(token) for token in sys.argv[3:]], int(sys.argv[2]))[0])
