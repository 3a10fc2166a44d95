"""A tracking process: reads a chunk from each line of its input, and answers on a line of its output."""

import base64
import json
import os
import queue
import sys
import threading

import numpy as np

from ...features.errors import SigntrellisError
from ...features.recording import Recording
from .chunks import Chunk, arrays_of, track_with_kept_tracker


def read_answer(line: bytes) -> Recording:
    answer = json.loads(line)
    if "error" in answer:
        raise SigntrellisError(answer["error"])
    return Recording(
        *(
            np.frombuffer(base64.b64decode(data), kind).reshape(shape).copy()
            for kind, shape, data in answer["arrays"]
        )
    )


def serve() -> None:
    # Answers get a channel of their own, in case a library prints.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    while True:
        try:
            arrays = arrays_of(track_with_kept_tracker(Chunk(*json.loads(requests.get()))))
            answer = {
                "arrays": [(a.dtype.str, a.shape, base64.b64encode(a.tobytes()).decode()) for a in arrays]
            }
        except SigntrellisError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), file=answers, flush=True)


def _listen(requests: "queue.SimpleQueue[str]") -> None:
    for line in sys.stdin:
        requests.put(line)
    # The input closes however the parent ends, even by SIGKILL, so no worker outlives it.
    os._exit(0)
