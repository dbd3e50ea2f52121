"""The one matcher: which known view an image shows, and where that view lies in it."""
