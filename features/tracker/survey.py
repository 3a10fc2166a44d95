"""Looking for faces: in the whole picture, and close up in any part where something unknown moves."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from .change import changed_share
from .config import TrackerConfig
from .networks import Face, Networks
from .roi import ImagePyramid, Roi

# In pixels, with nobody known and beside someone. A face that only a smaller tile shows has too few to use.
_SMALLEST_TILES = (160, 320)


class Survey:
    """Decides when and where the face detector runs."""

    def __init__(self, networks: Networks, config: TrackerConfig) -> None:
        self._networks, self._config = networks, config
        self._surveyed: np.ndarray | None = None
        self._glanced: np.ndarray | None = None
        self._survey_time = self._glance_time = self._tile_time = -math.inf
        self._tile_times: dict[int, float] = {}
        self._empty_surveys = 0

    def hasten(self) -> None:
        """Survey again soon, even if the picture stays as it is."""
        self._surveyed = None

    def whole(self, pyramid: ImagePyramid, time: float, *, faceless: bool, missing: bool) -> list[Face]:
        """The faces in the picture, or none if no survey is due. `missing`: a known face is out of sight."""
        config, waited = self._config, time - self._survey_time
        if faceless:
            periods = config.faceless_survey_periods
            period = periods[min(self._empty_surveys, len(periods) - 1)]
        else:
            period, self._empty_surveys = 2 * config.head_period if missing else config.survey_period, 0
        if waited < min(period, 1.0):
            return []
        # A large change may be someone stepping in front.
        least_share = config.small_change if waited >= period else config.large_change
        if changed_share(self._surveyed, pyramid, pyramid.whole, config) <= least_share:
            return []
        self._surveyed, self._survey_time = pyramid.thumbnail, time
        self._empty_surveys += 1
        return self._networks.faces(pyramid, pyramid.whole, config.least_survey_score)

    def tiles(self, pyramid: ImagePyramid, time: float, known: Sequence[Roi]) -> list[Face]:
        """Faces too small for `whole`, such as an interpreter's in a corner, outside the `known` ROIs.

        A tile is examined as soon as something first moves in it. After that the tiles take turns.
        """
        config, before = self._config, self._glanced
        side = min(config.tile_share * max(pyramid.width, pyramid.height), pyramid.width, pyramid.height)
        if time - self._glance_time < config.glance_period or side < _SMALLEST_TILES[bool(known)]:
            return []
        self._glanced, self._glance_time = pyramid.thumbnail, time
        if before is None and known:
            return []
        if changed_share(before, pyramid, pyramid.whole, config, known) <= config.small_change / 4:
            return []
        tiles = _tiles(pyramid, side)
        moving = [
            index
            for index, tile in enumerate(tiles)
            if changed_share(before, pyramid, tile, config, known) > config.small_change
        ]
        due = [index for index in moving if index not in self._tile_times]
        if not due and time - self._tile_time >= config.tile_period:
            due = sorted(moving, key=self._tile_times.__getitem__)[:1]
        faces = []
        for index in due:
            self._tile_times[index] = self._tile_time = time
            faces += self._networks.faces(pyramid, tiles[index], config.least_survey_score)
        return faces


def _tiles(pyramid: ImagePyramid, side: float) -> list[Roi]:
    """Overlapping squares that cover the picture."""
    size = pyramid.width, pyramid.height
    columns, rows = (np.linspace(side / 2, it - side / 2, math.ceil(it / side)) for it in size)
    return [Roi(x, y, side) for x, y in product(columns, rows)]
