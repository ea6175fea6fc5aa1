"""Build, read, check and launch GPU assembly from Python."""
