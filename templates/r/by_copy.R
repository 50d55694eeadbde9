# Numbers the groups of a resample, so that one which was drawn twice is two.
by_copy <- function(group, copy) {
  pairs <- paste(copy, group)
  replace(match(pairs, unique(pairs)), is.na(group), NA)
}
