"""The sizes that NVIDIA's hardware fixes."""

LANES = 32

SLAB_ROWS = 64
"""One wgmma makes this many rows."""

WARP_ROWS = 16
"""Each warp has so many of those."""

K_BYTES = 32
"""One instruction of the tensor cores multiplies so much of K."""

VECTOR_BYTES = 16
"""The most that a lane loads, stores or copies at once."""
