"""Stands in for the detector of encodings, which has no build for Pyodide. The page hands files over in UTF-8."""

from types import SimpleNamespace


def detect(data: bytes) -> SimpleNamespace:
    return SimpleNamespace(codec="utf-8", encoding="UTF-8")
