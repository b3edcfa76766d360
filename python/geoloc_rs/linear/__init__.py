"""The Distance-Sensitive Multiclass Passive-Aggressive learner and its search."""
