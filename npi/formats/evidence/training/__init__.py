"""The training logs of torchtitan, Megatron, NeMo and Hugging Face's Trainer."""
