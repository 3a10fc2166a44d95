"""The palette."""

Colour = tuple[int, int, int]

NIGHT: Colour = (14, 17, 23)
PANEL: Colour = (23, 28, 37)
RAISED: Colour = (39, 46, 59)
FAINT: Colour = (92, 103, 123)
MUTED: Colour = (150, 161, 180)
BRIGHT: Colour = (240, 244, 250)

MINT: Colour = (74, 222, 176)
AMBER: Colour = (251, 191, 84)
CORAL: Colour = (255, 112, 112)
SKY: Colour = (112, 178, 255)

HANDS = (MINT, SKY)
"""By slot: the signer's right hand, then the left."""


def blend(colour: Colour, other: Colour, share: float) -> Colour:
    """`colour` moved `share` of the way to `other`."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue
