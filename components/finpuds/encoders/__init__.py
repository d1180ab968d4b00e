"""Pretrained encoders, subword pooling and the feature cache."""
