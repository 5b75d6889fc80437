"""An additive model of the log odds: a curve or bars for each feature, and a few pairs."""
