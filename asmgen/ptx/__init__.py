"""NVIDIA's PTX: build it from Python, or parse it."""
