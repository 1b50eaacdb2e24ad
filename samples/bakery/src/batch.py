"""Turns the day's orders into weights for the mixer."""

BAKE_LOSS = 0.14


def dough_needed(loaves: int, baked_grams: int) -> float:
    """Grams of raw dough, allowing for the water that the oven drives off."""
    return loaves * baked_grams / (1 - BAKE_LOSS)


def water_temperature(target: float, flour: float, room: float, friction: float = 6) -> float:
    """How warm the water must be for the dough to leave the mixer at the target."""
    return 3 * target - flour - room - friction
