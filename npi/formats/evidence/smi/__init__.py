"""The state of a node's GPUs, from nvidia-smi and amd-smi."""
