"""Feedback on taking part, after LTfLL deliverable 5.2, section 2.2 and appendices 3 and 4."""
