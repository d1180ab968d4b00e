"""Fine-tuning a pretrained encoder at a speed that a laptop can bear."""
