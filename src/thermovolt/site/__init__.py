"""What outlives a survey: taught views, their parts, and the history, trends and defects of those."""
