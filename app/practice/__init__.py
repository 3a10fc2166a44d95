"""Practising signs: judging an attempt at a known sign, and saying what to change."""
