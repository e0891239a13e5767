"""The five cells and the home that they share. No user interface lives here."""
