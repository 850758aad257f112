"""What a gridworld study adds: paths on the map, and what explains them."""
