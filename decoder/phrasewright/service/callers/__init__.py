"""Who may call, and for which team."""
