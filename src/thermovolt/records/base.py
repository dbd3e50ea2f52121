"""What all records share.

Coordinates are x, y on the thermogram's grid, with 0, 0 at the centre of the top left pixel.
A name ending in `_c` is a temperature in Celsius; one ending in `_k` is a difference in kelvin.
"""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from thermovolt.messages import WITH_CODES

FloatArray = NDArray[np.float32]
ByteArray = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Point = tuple[float, float]

PIXEL_CENTRE = 0.5
"""What to add to our coordinates for those of COCO and other label formats, whose 0, 0 is the first pixel's corner."""


class Record(BaseModel):
    """A frozen record that can be stored as JSON. An unknown value is None, never NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def coded_json(self) -> str:
        """For a store: with the code and values of each message, where `model_dump_json` gives its English."""
        return self.model_dump_json(context=WITH_CODES)
