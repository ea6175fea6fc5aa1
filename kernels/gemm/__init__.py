"""`matmul`, which checks a call and hands it to one of its `engines`, and `sgemm`.

- Hopper's engine is `launch`. It starts `hopper`'s kernel in the one of `designs` that `choice` rates best,
  by `counts` and `costs`, or else that of `unaligned`.
- AMD's is `amd_launch`, with `amd` and `amd_designs`.
- `blackwell`, `ladder` and `portable` have a folder each.
"""
