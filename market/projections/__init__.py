"""What prices do after news: scores, local projections, placebos and verdicts."""
