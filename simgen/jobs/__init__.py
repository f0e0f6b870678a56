"""Jobs: one pack from one request or from many, with several programs for each, and resumable."""
