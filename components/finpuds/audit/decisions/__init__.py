"""What reviewers decide, how it is stored, and how it becomes corrected data."""
