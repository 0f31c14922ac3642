"""Scientific kernels that give the same bits on an NVIDIA GPU and on a CPU.

Every call takes `device`: "auto", "cpu", "gpu" or "gpu:N". No result depends on it.
Bad input raises ValueError, with a message that names the cause.
"""

from . import lava
from ._alpha import alpha
from ._crate import Kernels, load
from ._elementwise import abs, add, arg, conj, cos, div, exp, log, mul, neg, sin, sqrt, sub
from ._machine import devices, verify
from ._matrices import MatrixWarning, det, inv, solve
from ._native import VERSION as __version__
from ._native import ConvergenceError
from ._orbits import coverage, epfd, events, propagate, survey
from ._reductions import argmax, argmin, dot, max, min, sum
from ._result import Result

__all__ = [
    "ConvergenceError",
    "Kernels",
    "MatrixWarning",
    "Result",
    "__version__",
    "abs",
    "add",
    "alpha",
    "arg",
    "argmax",
    "argmin",
    "conj",
    "cos",
    "coverage",
    "det",
    "devices",
    "div",
    "dot",
    "epfd",
    "events",
    "exp",
    "inv",
    "lava",
    "load",
    "log",
    "max",
    "min",
    "mul",
    "neg",
    "propagate",
    "sin",
    "solve",
    "sqrt",
    "sub",
    "sum",
    "survey",
    "verify",
]
