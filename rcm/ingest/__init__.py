"""A file to clean records and rejected rows."""
