"""Colours that stay apart under colour blindness, on a light map and on a dark one."""

ROUTE = "#1673d1"
ALTERNATIVE = "#8aa4c4"
BEFORE = "#374151"
CLOSED = "#d55e00"
CHANGED = "#e69f00"
STOP = "#1f2937"
CASING = "#ffffff"
