"""The proof of the CPU tables, and the generator of their pages."""
