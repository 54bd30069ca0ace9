"""The real daemon on a simulated PMU."""
