"""Items, bitsets, Fisher's test, search and selection. Knows nothing of maintenance."""
