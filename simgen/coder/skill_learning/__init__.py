"""Learning skills in the repair loop: `memory` retrieves and scores them, `induction` drafts new ones from failures,
and `validation` tests a draft before it is saved. The skills themselves are in `simgen.skills`.
"""
