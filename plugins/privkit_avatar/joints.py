"""The indices of MediaPipe's joints. A pair is the person's left one and then their right one."""

import numpy as np

NOSE = 0
EYES, EARS, MOUTH = [2, 5], [7, 8], [9, 10]
SHOULDERS, ELBOWS, WRISTS = [11, 12], [13, 14], [15, 16]
PINKIES, INDEXES, THUMBS = [17, 18], [19, 20], [21, 22]
HIPS, KNEES, ANKLES, HEELS, TOES = [23, 24], [25, 26], [27, 28], [29, 30], [31, 32]

LIMBS = [*SHOULDERS, *ELBOWS, *WRISTS, *HIPS, *KNEES, *ANKLES]
LEGS = np.array([KNEES, ANKLES, HEELS, TOES])
ARMS = np.array([ELBOWS, WRISTS, PINKIES, INDEXES, THUMBS])
PAIRS = np.array([[1, 4], EYES, [3, 6], EARS, MOUTH, SHOULDERS, HIPS, *ARMS, *LEGS])
SIDES = np.array([[1.0], [-1.0]])
"""For a pair: 1 on the left, and -1 on the right."""
