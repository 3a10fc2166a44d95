"""Tracking chunks on a Dask cluster whose workers see the same files."""

import logging
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from ...features.errors import SigntrellisError, import_extra
from .cast import Sighting
from .chunks import Chunk, track_in_worker

_CONNECT_SECONDS = 10


class Cluster:
    """A Dask client with the methods of `ProcessPool`."""

    def __init__(self, address: str) -> None:
        self._address, self._dask = address, import_extra("distributed", "dask", "--scheduler")
        # What it logs comes back as an error of ours.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = self._dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SigntrellisError(
                f"{address}: no Dask scheduler answers there. Give the address that `dask scheduler` prints."
            ) from error
        self.size = max(sum(self._client.nthreads().values()), 1)

    def submit(self, chunk: Chunk) -> Any:
        absolute = chunk._replace(path=str(Path(chunk.path).absolute()))
        try:
            return chunk, self._client.submit(track_in_worker, absolute, pure=False)
        except Exception as error:
            raise self._failed(chunk, error) from error

    def result(self, task: Any) -> list[Sighting]:
        chunk, future = task
        try:
            return future.result()
        except SigntrellisError:
            raise
        except self._dask.KilledWorker as error:
            raise BrokenExecutor from error
        except Exception as error:
            raise self._failed(chunk, error) from error

    def cancel(self, tasks: list[Any]) -> None:
        for _, future in tasks:
            future.release()

    def close(self) -> None:
        self._client.close()

    def _failed(self, chunk: Chunk, error: Exception) -> SigntrellisError:
        return SigntrellisError(
            f"{chunk.path}: the cluster at {self._address} did not track it ({type(error).__name__}). "
            "Check that it is up and its workers have this version of signtrellis, then run again: "
            "finished videos are kept."
        )
