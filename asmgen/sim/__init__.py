"""Runs kernels with no GPU, and names the races that a GPU would hide.

The files here know no vendor. A launch is cut into `Batch`es of whole clusters, whose threads run
together as NumPy arrays. A `Scheduler` says which run next, an `Order` what each has synchronised
with, and a `Monitor` checks every access to a `Region` of memory against the accesses before it.
"""
