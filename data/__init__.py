"""Demo recordings and an example grammar."""
