"""Legal, fast road routing and closure studies on OpenStreetMap."""
