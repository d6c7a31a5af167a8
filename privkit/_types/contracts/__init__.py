"""What backends must return. A rule calls a backend's method, and checks and tidies its result."""
