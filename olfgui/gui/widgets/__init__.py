"""Controls and plots that every tab builds on."""
