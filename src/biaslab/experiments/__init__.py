"""Recovery, design and simulation studies, for chains and agents. Tables in, tables out."""
