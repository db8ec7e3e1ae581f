"""The training logs of torchtitan, Megatron and NeMo."""
