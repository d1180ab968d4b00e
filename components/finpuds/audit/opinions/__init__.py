"""Other labellings of the audited texts: a trained pipeline's, or a file's."""
