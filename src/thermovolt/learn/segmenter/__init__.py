"""The RGB-thermal contour network of paper 1, section 3.1, and its training."""
