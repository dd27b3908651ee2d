"""Which files a project has: its settings, their discovery, and the limits of what may be touched."""
