"""Pretrained encoders: their files, their 8-bit weights, the back ends that run them, and the feature cache."""
