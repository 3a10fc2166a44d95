"""Training a vocabulary, and recognising its signs in recordings and streams."""
