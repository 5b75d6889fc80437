"""The kinds of model, a module each, and the predictor that turns one into decisions."""
