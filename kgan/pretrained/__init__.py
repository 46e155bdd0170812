"""Weights from elsewhere: other projects' files, and other runs."""

from kgan.pretrained.official import Official, read_official
from kgan.pretrained.official_layout import load_official
from kgan.pretrained.tensors import read_tensors
from kgan.pretrained.transfers import Transfer, transfer

__all__ = ["Official", "Transfer", "load_official", "read_official", "read_tensors", "transfer"]
