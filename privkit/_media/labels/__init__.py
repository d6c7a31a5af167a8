"""The little that an output may say about itself: credits, a caption, and that it is altered."""
