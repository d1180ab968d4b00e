"""Augmenters propose edits; one function applies them."""
