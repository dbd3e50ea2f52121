"""Model folders, and running their networks with ONNX Runtime.

A model folder holds `model.json` and `model.onnx`, and `weights.safetensors` if it can be fine-tuned.
"""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray
from pydantic import JsonValue, ValidationError

from thermovolt.records.base import FloatArray, Record
from thermovolt.records.errors import InputError
from thermovolt.records.problems import worded

Task = Literal["segmenter", "heating", "classifier", "screens", "lines"]
Device = Literal["cpu", "cuda"]
_Settings = TypeVar("_Settings", bound=Record)

DESCRIPTION_FILE = "model.json"
NETWORK_FILE = "model.onnx"
WEIGHTS_FILE = "weights.safetensors"


class ModelDescription(Record):
    """The content of `model.json`."""

    format: Literal[1] = 1
    task: Task
    classes: tuple[str, ...] = ()
    settings: dict[str, JsonValue]
    """The task's own settings record, which rebuilds the network and its preprocessing."""

    def settings_as(self, record: type[_Settings]) -> _Settings:
        try:
            return record.model_validate(self.settings)
        except ValidationError as error:
            raise InputError(f"this thermovolt cannot run the {self.task} model's settings: {worded(error)}") from None


def shipped_folder(task: Task | Literal["ocr"]) -> Path:
    return Path(__file__).parent / "weights" / task


def describe(folder: Path, task: Task | None = None) -> ModelDescription:
    """Read a model folder's description, checking that it is a model for `task` if one is given."""
    try:
        description = ModelDescription.model_validate_json(
            (folder / DESCRIPTION_FILE).read_text("utf-8-sig", "replace")
        )
    except OSError as error:
        raise InputError(
            f"{folder} is not a model folder: cannot read {DESCRIPTION_FILE} ({error.strerror})"
        ) from error
    except ValidationError as error:
        cause = worded(error)
        raise InputError(f"{folder / DESCRIPTION_FILE} is damaged, or from a newer thermovolt: {cause}") from None
    if task and description.task != task:
        raise InputError(f"{folder} holds a {description.task} model, not a {task} model")
    return description


@dataclass(frozen=True)
class Network:
    """An ONNX network, loaded on first use. It runs on one core, because workers share out the images."""

    path: Path
    device: Device = "cpu"

    def __call__(self, **inputs: NDArray[Any]) -> list[FloatArray]:
        outputs: list[FloatArray] = self._session.run(None, inputs)
        return outputs

    def load(self) -> None:
        """Load now, so that a damaged file or a missing GPU is reported before any work starts."""
        _ = self._session

    @cached_property
    def _session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        provider = "CUDAExecutionProvider" if self.device == "cuda" else "CPUExecutionProvider"
        if provider not in onnxruntime.get_available_providers():
            raise InputError("cannot use a GPU: install onnxruntime-gpu in place of onnxruntime")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        try:
            session = onnxruntime.InferenceSession(self.path, options, providers=[provider])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise InputError(f"cannot load the network {self.path}: {error}") from error
        if provider not in session.get_providers():
            raise InputError("cannot use a GPU: ONNX Runtime found no working CUDA device or libraries")
        return session
