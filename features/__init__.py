"""From pictures to hand landmarks, and from landmarks to features."""
