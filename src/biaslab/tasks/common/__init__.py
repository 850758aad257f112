"""What all tasks share: their base classes, and how choices are followed and played in them."""
