"""Why a date moved between two assessments, in parts that add up exactly."""
