"""Hidden Markov models on any feature arrays."""
