"""What the operator sees and may do: snapshots, rows, counts and actions. No Textual, and no click."""
