"""Tools for an archive of thermograms: data set statistics, and naming the equipment in each image."""
