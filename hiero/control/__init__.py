"""What a user decides without retraining: terms, placeholders, rules of their own and corrected translations."""
