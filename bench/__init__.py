"""Benchmarks. `python -m bench` measures each figure against a peer or a floor, in one run."""
