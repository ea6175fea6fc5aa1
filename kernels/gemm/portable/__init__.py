"""Products in `lang`: by fused multiply-adds on any GPU, and by `mma.sync` from Ampere on."""
