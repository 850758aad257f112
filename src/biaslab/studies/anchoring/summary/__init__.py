"""The sections of an anchoring study's summary, written from its result tables."""
