"""The world is what its request asked for. This is measured on the built world, and never read off the program."""

from simgen.checks.request.check import check_request

__all__ = ["check_request"]
