"""Coordinate descent for many elastic nets that share their predictors.

Each problem takes one lane of a block, so that one pass over the Gram matrix serves 64 problems
in the processor's vector registers.
"""

from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from olfgui.model.stats.arrays import Ints
from olfgui.model.stats.compiled import compiled

Singles = NDArray[np.float32]

LANES = 64
MAX_SWEEPS = 2000
# Understating the curvature overshoots each step by a quarter, which saves a fifth of the sweeps.
RELAXATION = np.float32(0.8)


def descend(*problems: NDArray[Any]) -> None:
    """Run `_descend`, whose arguments it takes, with the fastest product that works here."""
    _descend(*problems, True if llvm_product_works() else None)


@cache
def llvm_product_works() -> bool:
    """Whether this numba compiles `_llvm_product`, and a known problem comes out right with it."""
    gram = np.array([[2, 1], [1, 2]], np.float32)
    weights = np.arange(2 * LANES, dtype=np.float32).reshape(2, LANES) / LANES
    zeros, out = np.zeros((1, LANES), np.float32), np.empty((1, 2, LANES), np.float32)
    try:
        _descend(gram, gram @ weights, np.arange(LANES), zeros, zeros, zeros[0], gram, out, True)
    except Exception:  # It stands on numba's internals, which may fail in any way after an update.
        return False
    return np.allclose(out[0], gram @ weights, atol=1e-4)


@compiled
def _plain_product(factors: Singles, row: int, block: Singles, out: Singles) -> None:
    """`out[:] = factors[row] @ block`, for C-ordered float32 arrays and a block LANES wide."""
    for lane in range(LANES):
        out[lane] = 0
    for term in range(len(block)):
        for lane in range(LANES):
            out[lane] += factors[row, term] * block[term, lane]


@intrinsic
def _llvm_product(context: Any, factors: Any, row: Any, block: Any, out: Any) -> Any:
    """The same as `_plain_product`, and faster.

    Written as a loop, numba stores the running sum after every term. Stated as one LLVM vector
    it stays in registers, on whatever vector width the processor has.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        from llvmlite import ir
        from numba.core import cgutils

        factors, block, out = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2, 3)
        )
        vector = ir.VectorType(ir.FloatType(), LANES)
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
        terms = builder.extract_value(factors.shape, 1)
        row_start = builder.gep(factors.data, [builder.mul(arguments[1], terms)])
        total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, terms) as loop:
            factor = builder.load(builder.gep(row_start, [loop.index]))
            one = builder.insert_element(ir.Constant(vector, None), factor, ir.IntType(32)(0))
            spread = builder.shuffle_vector(one, one, first_lane)
            start = builder.gep(block.data, [builder.mul(loop.index, loop.index.type(LANES))])
            lanes = builder.load(builder.bitcast(start, vector.as_pointer()), align=4)
            term = builder.fmul(spread, lanes, flags=["fast"])
            builder.store(builder.fadd(builder.load(total), term, flags=["fast"]), total)
        builder.store(builder.load(total), builder.bitcast(out.data, vector.as_pointer()), align=4)

    return types.void(factors, types.intp, block, out), generate


@compiled
def _descend(
    gram: Singles,
    covariances: Singles,
    targets: Ints,
    l1: Singles,
    l2: Singles,
    settled: Singles,
    probes: Singles,
    out: Singles,
    with_llvm: bool | None,
) -> None:
    """Minimize `w'Gw/2 - c'w + l1 |w| + l2 w'w/2`, and write `probes @ w` to `out`.

    A problem takes its `c` from the column of `covariances` that `targets` names, and goes through
    the rows of `l1` and `l2`, each starting from the solution before. It is solved when a sweep
    moves the prediction by less than `settled`, in squared units. Problems lie along the last
    axis, in a multiple of LANES; `out` is steps × probes × problems.

    `with_llvm` is True or None: numba leaves out the branches that a None rules out, and never
    looks at the LLVM code in them.
    """
    predictors = len(gram)
    wanted = np.empty((predictors, LANES), np.float32)
    weights = np.empty((predictors, LANES), np.float32)
    lanes = np.empty((3, LANES), np.float32)
    fitted = np.empty(LANES, np.float32)
    for first in range(0, len(targets), LANES):
        for j in range(predictors):
            for lane in range(LANES):
                wanted[j, lane] = covariances[j, targets[first + lane]]
                weights[j, lane] = 0
        for step in range(len(l1)):
            for lane in range(LANES):
                lanes[0, lane], lanes[1, lane] = l1[step, first + lane], l2[step, first + lane]
            for _ in range(MAX_SWEEPS):
                for lane in range(LANES):
                    lanes[2, lane] = -settled[np.uint64(first + lane)]
                for j in range(predictors):
                    if with_llvm is None:
                        _plain_product(gram, j, weights, fitted)
                    else:
                        _llvm_product(gram, j, weights, fitted)
                    variance = gram[j, j]
                    if variance == 0:
                        continue
                    for lane in range(LANES):
                        lasso, ridge, old = lanes[0, lane], lanes[1, lane], weights[j, lane]
                        curvature = (variance + ridge) * RELAXATION
                        pull = wanted[j, lane] - fitted[lane] + (curvature - ridge) * old
                        new = (pull - min(max(pull, -lasso), lasso)) / curvature
                        weights[j, lane] = new
                        lanes[2, lane] += variance * (new - old) * (new - old)
                moving = 0
                for lane in range(LANES):
                    moving += lanes[2, lane] > 0
                if moving == 0:
                    break
            for probe in range(len(probes)):
                if with_llvm is None:
                    _plain_product(probes, probe, weights, fitted)
                else:
                    _llvm_product(probes, probe, weights, fitted)
                for lane in range(LANES):
                    out[step, probe, np.uint64(first + lane)] = fitted[lane]
