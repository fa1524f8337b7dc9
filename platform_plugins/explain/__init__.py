"""The `explain` report: one boosted model on one data set, as a page that stands alone."""
