"""From a file to typed columns and folds."""
