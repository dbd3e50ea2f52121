"""From outlines to suspects: abnormal heating, measured but not yet graded."""
