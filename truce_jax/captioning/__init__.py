"""A trained model applied to anyone's series."""
