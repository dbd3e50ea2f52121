"""Training and evaluating the equipment classifier."""
