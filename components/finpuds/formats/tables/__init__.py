"""Tables: the files that hold rows, and the layouts that give the rows a meaning."""
