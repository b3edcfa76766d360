"""The sources of evidence, one to a file. `source.py` says what each must do."""
