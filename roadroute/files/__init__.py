"""Users' tables and layers in, exports out."""
