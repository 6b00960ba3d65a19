"""`make bench`: time the gate beside the fastest rival. docs/performance.md gives the method."""
