"""The corpus reader, and training, evaluating and predicting from a config."""
