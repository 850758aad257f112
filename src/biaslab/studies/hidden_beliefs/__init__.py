"""Which designs reveal beliefs and the cost ratio without a control group."""
