"""What the user is told: the records, their wording and the page."""
