"""A GitHub on loopback for tests. README.md describes its Python API."""

from .server import StandIn

__all__ = ["StandIn"]
