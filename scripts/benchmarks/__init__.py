"""The benchmarks. Each is a function that takes a `Run` and yields `Figure`s."""
