"""Times work on arrays beyond memory."""
