"""Assets, loads and weather: the sheets that people save, and which of their rows apply to an image."""
