"""The checker that has the last word. It searches for nothing and imports no optimiser.

A witness is always a vector of multipliers. `exact` checks one in rationals, `bound` in floats with the
rounding accounted for, and `certificate` holds a claim to its witness.
"""
