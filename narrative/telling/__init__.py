"""From a log to what users get back: stories, incidents and overviews, in each format."""
