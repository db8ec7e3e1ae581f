"""Audits of a program against the playbook. They advise; none blocks a gate."""
