from .execution import describe, respond

__all__ = ["describe", "respond"]
