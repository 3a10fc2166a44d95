"""The compiled inner loops. They check nothing: their callers do."""
