"""Fits agents to choices. Tables in, tables out."""
