"""From what students handed in to their answers: `collection.collect`, then `recovery.recover`."""
