"""From price tables to checked panels, returns and the trading response."""
