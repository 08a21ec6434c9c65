"""Unattended running: the inbox, notifications and scheduler entries."""
