"""Cross-validation whose folds, discretizers and files are interchangeable with `b_main`'s."""
