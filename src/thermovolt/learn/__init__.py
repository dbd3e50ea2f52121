"""Everything that needs PyTorch: data sets, networks, training, metrics and export."""
