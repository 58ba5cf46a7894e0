"""The linear model of Varshney and Varshney's "Olfactory signal processing"."""
