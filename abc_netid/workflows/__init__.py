"""Whole jobs, from a config to a folder, and the cluster that they run on."""
