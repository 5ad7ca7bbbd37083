"""Whether a candidate may replace its baseline. Nothing here calls a model."""
