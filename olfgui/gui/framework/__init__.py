"""What every tab is made of: tasks, pages, headlines, messages and reports."""
