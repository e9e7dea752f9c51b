"""The stages: plain functions from tables to tables, declared in `flows.graph`."""
