"""Saved models: a file that runs no code, and that is checked in full before the core reads it."""
