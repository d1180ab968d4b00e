"""The files of an audit that other tools read."""
