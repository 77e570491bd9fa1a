"""The saved model, and prediction for new texts."""
