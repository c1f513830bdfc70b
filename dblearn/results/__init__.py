"""The results of a sweep: their table, their folder on the disk, and what made them."""

from dblearn.results.folder import load
from dblearn.results.trainings import Results

__all__ = ["Results", "load"]
