"""Camera screens, exports and report pages in random layouts, with the truth of what each pixel is part of."""
