"""The inputs and cases of the `features` suite."""
