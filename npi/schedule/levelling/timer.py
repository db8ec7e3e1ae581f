"""The time that a search may take."""

import time

from npi.schedule.progress import Progress


class Timer:
    def __init__(self, seconds: float = 0, progress: Progress | None = None) -> None:
        self.seconds, self._progress, self._began = seconds, progress, time.monotonic()

    def has_time(self) -> bool:
        """Asking also reports progress, in milliseconds."""
        spent = time.monotonic() - self._began
        if self._progress and spent < self.seconds:
            self._progress(int(spent * 1000), int(self.seconds * 1000) + 1)
        return spent < self.seconds
