"""Times loops against C, Devito and TensorFlow."""
