"""Optional rules, off by default and written with the public API alone.

Each pack has `RULES`, and the `KINDS` of claim that they need:

    Gate(RuleSet.default().plus(*delivery.RULES), kinds=delivery.KINDS)
"""
