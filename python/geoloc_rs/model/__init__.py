"""Answering: a model, its fusion, the decision, the results and the model file."""
