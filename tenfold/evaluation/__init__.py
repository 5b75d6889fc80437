"""From predictions to measures, comparisons and checks."""
