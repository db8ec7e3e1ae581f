"""The names that readers of evidence give to results, and that rules look for."""

JOB = "job"
"""One attempt of a job. Its time is the end, and its value the seconds it ran."""
NODE_STATE = "node state"
"""Whether the node could run jobs at that moment."""
XID = "xid"
"""A GPU fault, with the label `code`. A pass is a kernel log that holds none."""
LINK = "link"
"""A failure is a link going down. A pass is one coming up, or a kernel log in which none went down."""

INCONCLUSIVE = "inconclusive"
"""A label on a warning that may hide a failure, so no rule accepts it."""
