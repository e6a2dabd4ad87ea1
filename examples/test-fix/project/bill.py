def split(cents, people):
    """Share a bill, or a refund if cents is negative, between people."""
    return [cents // people] * people
