"""A spec as R code: a whole script for `regpress export`, or one part for `code()`."""
