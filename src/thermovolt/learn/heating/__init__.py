"""Training and evaluating the network that finds abnormal heating on columns."""
