"""From the bytes of a ledger to columns of readings."""
