"""GEMMs for the tensor memory of Blackwell: nine levels, of which `matmul` uses the last."""
