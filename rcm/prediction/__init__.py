"""Windows, models, cases, backtests and leak checks."""
