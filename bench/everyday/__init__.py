"""Times `auto` on everyday jobs, each written in its most natural form."""
