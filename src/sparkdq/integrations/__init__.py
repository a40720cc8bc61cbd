"""Send results to other systems. Each needs an extra, which is imported when it is used."""
