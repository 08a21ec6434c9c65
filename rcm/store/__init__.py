"""The workspace's tables, Parquet readings and migrations."""
