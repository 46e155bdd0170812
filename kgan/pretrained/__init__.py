"""Weights from elsewhere: other projects' files, and other runs."""

from kgan.pretrained.tensors import read_tensors

__all__ = ["read_tensors"]
