"""The log of a formula's trials, what is learned from it, and the trial to make next."""
