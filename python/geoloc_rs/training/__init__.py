"""Fitting a model: labelled examples, folds, the learners and the fusion."""
