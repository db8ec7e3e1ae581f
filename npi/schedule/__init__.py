"""Working time and the critical path: a plan goes in, a new schedule comes out."""
