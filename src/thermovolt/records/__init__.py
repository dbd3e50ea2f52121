"""The few frozen, typed records that everything else passes around."""
