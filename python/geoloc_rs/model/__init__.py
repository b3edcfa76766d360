"""What `Locator` is made of: its examples, its training, and the fusion of its branches."""
