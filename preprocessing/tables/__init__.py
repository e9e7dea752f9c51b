"""The general table reader: any file of rows in, typed columns with their places out."""
