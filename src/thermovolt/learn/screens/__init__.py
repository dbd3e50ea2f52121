"""Training the network that labels the pixels of screens and exports."""
