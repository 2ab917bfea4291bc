"""From a photo to a diagnosis."""
