"""Run folders, atomic writes, progress and the job runner."""
