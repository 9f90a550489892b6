"""From raw text to a tuned translator, in cached steps: one system, or several compared."""
