"""The benchmarks; `python3 -m bench` runs them."""
