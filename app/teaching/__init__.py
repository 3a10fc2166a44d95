"""Teaching at the webcam: cutting takes, keeping them, and learning from them."""
