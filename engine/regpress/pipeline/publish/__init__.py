"""The output folder, its manifest and the archive of runs."""
