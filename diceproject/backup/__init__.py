"""One file that holds a whole install, on either database. docs/file-formats.md describes it."""
