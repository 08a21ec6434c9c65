"""The RCM decision and its intervals."""
