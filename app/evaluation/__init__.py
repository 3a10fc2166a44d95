"""Measuring a model on labelled clips, or the clips themselves by cross-validation."""
