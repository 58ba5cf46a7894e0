"""What the Mixture designer keeps in a project, and the changes that can be made to it."""
