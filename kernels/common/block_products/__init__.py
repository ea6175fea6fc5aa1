"""A block's products of tiles on any GPU, from which convolutions and the portable attention are made."""
