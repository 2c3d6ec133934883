"""Demand, closure impact, critical roads, coverage and the report."""
