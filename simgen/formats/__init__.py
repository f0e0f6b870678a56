"""Reading and writing the files of other programs, one format a file."""
