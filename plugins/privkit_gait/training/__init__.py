"""Training the gait models, on walkers or on a user's own sequences."""
