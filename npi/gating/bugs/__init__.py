"""What bugs mean for criteria and gates."""
