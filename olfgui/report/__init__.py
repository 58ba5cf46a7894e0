"""Results as files for people and spreadsheets."""
