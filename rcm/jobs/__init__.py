"""One short module for each thing that a user does."""
