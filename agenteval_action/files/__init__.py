"""Reading, validating and writing files, with errors that name the line."""
