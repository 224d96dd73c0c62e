"""Driving someone's solver without glue.

In the worker process: `loading` finds the target, `interface` describes it, and `driving` makes one call
and reports all that it sees. In the main process: `inference` probes the target to find a `Mapping`, which
turns a problem into a call, and a `Reading`, which turns what was seen into a solution.
"""
