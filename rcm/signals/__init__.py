"""Readings and history to snapshots."""
