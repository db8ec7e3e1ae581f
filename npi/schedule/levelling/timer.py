"""The time that a search may take."""

import time

from npi.schedule.progress import Progress


class Timer:
    def __init__(self, seconds: float = 0, progress: Progress | None = None) -> None:
        self.seconds, self._progress, self._began = seconds, progress, time.monotonic()

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    def has_time(self, seconds: float) -> bool:
        """Whether more than that is left. Asking also reports progress, in milliseconds."""
        spent = self.spent
        if self._progress and spent < self.seconds:
            self._progress(int(spent * 1000), int(self.seconds * 1000) + 1)
        return spent + seconds < self.seconds
