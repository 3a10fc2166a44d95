"""Emission models: what each state expects to observe."""
