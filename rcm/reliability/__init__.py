"""Life analysis: Weibull fits, trends and MTBF."""
