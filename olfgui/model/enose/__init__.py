"""The electronic nose: its runs, where they come from, and the models that judge them."""
