"""The phone's member of the `celldeck` section."""

from dataclasses import dataclass

from cells.home import Settings, setting


@dataclass(frozen=True)
class PhoneSettings(Settings):
    phone_after_seconds: int = setting(
        60, "How long something waits before it is sent to the phone. 0 is at once.", ge=0
    )
