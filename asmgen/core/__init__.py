"""What every layer shares: data types, targets, locations, diagnostics, errors and the disk cache."""
