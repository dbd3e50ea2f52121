"""From a pseudo-colour picture to temperatures: find the bar, read its labels, invert its colours."""
