def split(cents, people):
    """Share a bill, or a refund if cents is negative, between people."""
    share, extra = divmod(cents, people)
    return [share + (i < extra) for i in range(people)]
