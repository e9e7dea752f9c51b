"""What one more article on a topic adds to a stock's trading."""
