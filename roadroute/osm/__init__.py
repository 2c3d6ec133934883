"""Every source read into one raw form, and what its tags mean for each profile."""
