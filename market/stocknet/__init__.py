"""Next-day direction from messages and prices (Xu and Cohen, ACL 2018).

`network` and `model` need PyTorch, which the `direction` extra installs.
"""
