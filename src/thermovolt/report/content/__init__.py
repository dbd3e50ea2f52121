"""What a report says, built once as blocks that each kind of document only lays out."""
