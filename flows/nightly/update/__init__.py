"""A refit brought up to a night's cut-off, at a cost that hardly depends on the history.

Every night starts from the refit and takes in all the articles since. So a night's result does not
depend on which nights ran before it, and a replay gives what the live run gave.
"""
