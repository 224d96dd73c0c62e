"""The files that users bring: data sets and trained models."""
