"""Each path that a user waits for, timed beside its peers. See docs/speed.md."""
