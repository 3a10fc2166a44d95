"""The parts of the tracker: MediaPipe's networks, and deciding where and when to run them."""
