"""A process that releases held keys if the one that pressed them is killed or crashes.

Each line of stdin lists, as JSON, the keys that are down. The pipe closes however its writer ends.
"""

import json
import sys
from collections import deque
from importlib import import_module

if __name__ == "__main__":
    pynput = import_module("pynput.keyboard")
    keyboard = pynput.Controller()
    for last_line in deque(sys.stdin, maxlen=1):
        for key in reversed(json.loads(last_line)):
            keyboard.release(pynput.Key[key] if isinstance(key, str) else pynput.KeyCode(*key))
