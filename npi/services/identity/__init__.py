"""Who a caller is: accounts, and the links, passwords, sessions and tokens that prove one."""
