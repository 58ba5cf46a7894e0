"""The command line: thin verbs over the model."""
