"""Tests of whether groups differ, for the analysis `comparison` and for summary tables."""
