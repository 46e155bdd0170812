"""Generators as files that run without kgan. Each is run and compared with Keras before it is put in place."""

from kgan.export.checked import FORMATS, Export, export

__all__ = ["FORMATS", "Export", "export"]
