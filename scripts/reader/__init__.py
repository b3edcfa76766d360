"""What the reader is fitted on, and the fitting."""
