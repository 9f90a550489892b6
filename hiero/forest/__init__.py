"""The forest that every search yields, and the algorithms on it."""
