"""nccl-tests: its log, and its JSON report."""
