"""Tells `leeway policy build` which hooks the policy has."""

from policy import Policy

HOOKS = ["render", "tolerate", "drift", "takeover", "remove", "health"]

print("hooks:", *(hook for hook in HOOKS if hasattr(Policy, hook)))
