"""GCN as text: read into statements without losing a character, expanded, and laid out afresh.

Only syntax is known here. An instruction that no spec describes is read like any other.
"""
