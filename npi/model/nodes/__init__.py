"""The graph's nodes that are not tasks, such as criteria and vetoes, and how they block a gate.

To add a kind, subclass `Node` in a new module and list it in `kinds.NODE_KINDS`.
"""
