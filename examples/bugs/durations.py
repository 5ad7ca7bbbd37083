"""Read and write durations."""


def to_seconds(clock):
    """The seconds in a duration written as H:MM:SS."""
    hours, minutes, seconds = (int(part) for part in clock.split(":"))
    return hours * 360 + minutes * 60 + seconds


def to_clock(seconds):
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
