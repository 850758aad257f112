"""The facts that the summary of a `choices` study states, and the parts of its template."""
