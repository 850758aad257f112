"""The hierarchical population of continuous parameters."""

from biaslab.inference.hierarchy.fit import Effect, Hierarchy, fit_hierarchy

__all__ = ["Effect", "Hierarchy", "fit_hierarchy"]
