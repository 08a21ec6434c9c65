"""One labelled table: what to leave out of it, how to validate on it, and what it shows."""
