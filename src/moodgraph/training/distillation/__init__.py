"""Teach a quick model the answers of a slower one."""
