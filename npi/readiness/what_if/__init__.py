"""What a delay or any other supposed change would do."""
