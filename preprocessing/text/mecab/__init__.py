"""MeCab and its dictionaries, with a guard on each way in which they fail silently."""
