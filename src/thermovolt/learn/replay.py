"""A training step recorded as a CUDA graph.

These networks are small, so a GPU spends most of a step waiting for Python to launch thousands of brief kernels.
A recording launches them all at once.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

Tensors = Sequence[Tensor | None]
_REHEARSALS = 3


class RecordedStep:
    """Computes the losses of batches shaped like `example`, and overwrites the gradients of `module`."""

    def __init__(self, module: nn.Module, losses: Callable[[Tensors], dict[str, Tensor]], example: Tensors) -> None:
        self._batch = example
        in_bfloat16 = torch.is_autocast_enabled("cuda")

        def step() -> dict[str, Tensor]:
            module.zero_grad()
            with torch.autocast("cuda", torch.bfloat16, in_bfloat16, cache_enabled=False):
                terms = {name: value.float() for name, value in losses(example).items()}
            with torch.autocast("cuda", enabled=False):
                torch.autograd.backward(list(terms.values()))
            return {name: value.detach() for name, value in terms.items()}

        # Libraries choose and load their kernels on first use, which cannot be recorded.
        stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(_REHEARSALS):
                step()
        torch.cuda.synchronize()
        module.zero_grad()
        self._graph = torch.cuda.CUDAGraph()
        # The loader's thread pins memory meanwhile, which the default mode would take for an error.
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            self._losses = step()

    def __call__(self, batch: Tensors) -> dict[str, Tensor]:
        for recorded, given in zip(self._batch, batch, strict=True):
            if recorded is not None and given is not None:
                recorded.copy_(given)
        self._graph.replay()
        return {name: value.clone() for name, value in self._losses.items()}
