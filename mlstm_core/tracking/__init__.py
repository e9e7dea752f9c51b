"""The Topic Tracking Model: each entity's mix of topics, followed one period at a time."""
