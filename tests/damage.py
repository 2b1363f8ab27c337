"""Seeded damage to a sound input."""

import random

SPLICES = [
    *(bytes([byte]) for byte in b",;\t \n\r\"'#.-[]=:0e%\x00\x1f\x80\xff"),
    *(b"nan", b"1e999", b"9" * 30, b"12:00:00", b"true", b"fs=", b"time", b"[g]", b"", b"\xff" * 9),
    *(text.encode() for text in ("²", "\u0663", "\ufeff", "\u2028", "\x85", "\xa0", "0001-01-01")),
]


def damaged(sound, copies):
    """Yield copies with a few stretches replaced, repeated or cut, or bytes changed."""
    for seed in range(copies):
        choose, data = random.Random(seed), bytearray(sound)
        for _ in range(choose.randint(1, 4)):
            at, other = (choose.randrange(len(data) + 1) for _ in range(2))
            if choose.random() < 0.3:
                data[at : at + 1] = choose.randbytes(1)
            else:
                inserted = choose.choice([*SPLICES, *[data[other : other + 20]] * 5])
                data[at : at + choose.choice([0, 0, 1, 2, 9])] = inserted
        yield bytes(data)
