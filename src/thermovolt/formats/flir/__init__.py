"""FLIR's FFF block: inside a JPEG, alone, or repeated as a SEQ or CSQ sequence."""
