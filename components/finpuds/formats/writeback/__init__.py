"""Copying a file with some labels changed, and nothing else."""
