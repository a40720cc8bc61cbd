"""Every feature through every interface, with one thing at a time changed from a base case."""
