"""From frames to landmarks, with MediaPipe's networks."""
