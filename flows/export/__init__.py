"""`mlstm export`: the figures and tables of a run, for papers and spreadsheets."""
