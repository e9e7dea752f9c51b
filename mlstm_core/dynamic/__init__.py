"""The Dynamic Topic Model: topics whose words and prevalence drift over time."""
