"""What views are built from: the reader, pieces of text, and pages."""
