"""The HTTP API: one image in, its inspection out."""
