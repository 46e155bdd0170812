"""Generators as files that run without kgan. Each is run and compared with Keras before it is put in place."""

from kgan.export.checked import FLOOR, FORMATS, PRECISIONS, Export, export, open_export

__all__ = ["FLOOR", "FORMATS", "PRECISIONS", "Export", "export", "open_export"]
