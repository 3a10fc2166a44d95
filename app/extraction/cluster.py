"""Tracking chunks on a Dask cluster whose workers see the same files."""

import logging
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from ...features.errors import SigntrellisError
from ...features.recording import Recording
from .chunks import Chunk, track_with_kept_tracker
from .pools import worker_died

_CONNECT_SECONDS = 10


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise SigntrellisError("--scheduler needs Dask. Install it: pip install distributed") from error
        self._address = address
        self._killed = distributed.KilledWorker
        # What it logs comes back as an error of ours.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client: Any = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SigntrellisError(
                f"{address}: no Dask scheduler answers there. Give the address that `dask scheduler` prints."
            ) from error
        self.size = max(sum(self._client.nthreads().values()), 1)

    def submit(self, chunk: Chunk) -> Future[Recording]:
        result: Future[Recording] = Future()

        def finish(remote: Any) -> None:
            try:
                result.set_result(remote.result())
            except Exception as error:
                result.set_exception(self._explain(error, chunk))

        try:
            absolute = chunk._replace(path=str(Path(chunk.path).absolute()))
            self._client.submit(track_with_kept_tracker, absolute, pure=False).add_done_callback(finish)
        except Exception as error:
            result.set_exception(self._explain(error, chunk))
        return result

    def close(self) -> None:
        self._client.close()

    def _explain(self, error: Exception, chunk: Chunk) -> SigntrellisError:
        if isinstance(error, SigntrellisError):
            return error
        if isinstance(error, self._killed):
            return worker_died(chunk)
        return SigntrellisError(
            f"{chunk.path}: the cluster at {self._address} did not track it ({type(error).__name__}). "
            "Check that it is up and its workers have this version of signtrellis, then run again: "
            "finished videos are kept."
        )
