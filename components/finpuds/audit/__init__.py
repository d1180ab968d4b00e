"""From out-of-sample probabilities to ranked issues, decisions and corrected data."""
