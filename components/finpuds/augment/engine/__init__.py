"""What all augmenters share: the view of a text, edits, and carrying the annotation across them."""
