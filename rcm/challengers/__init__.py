"""The learners that SPARCCC is compared with."""
