"""Search by example: the places in long footage where one clip's sign occurs."""
