"""What the review page asks of its survey."""
