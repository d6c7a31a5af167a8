"""Which of a face mesh's points are which. Rows run from the picture's left to its right."""

import numpy as np

OVAL = [
    *(10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377),
    *(152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109),
]
NOSE = [168, 6, 4, 2, 129, 358]
BROWS = [70, 63, 105, 66, 107, 46, 52, 55, 336, 296, 334, 293, 300, 285, 282, 276]
EYE_CORNERS = [33, 133, 362, 263]

# For each eye: the lower lid, the upper lid, and the fold above that.
LOWER_LIDS = np.array([[7, 163, 144, 145, 153, 154, 155], [382, 381, 380, 374, 373, 390, 249]])
UPPER_LIDS = np.array([[246, 161, 160, 159, 158, 157, 173], [398, 384, 385, 386, 387, 388, 466]])
FOLDS = np.array([[247, 30, 29, 27, 28, 56, 190], [414, 286, 258, 257, 259, 260, 467]])

# Four rows for each lip, from the mouth's opening outwards. The corners are the upper lip's.
UPPER_LIP = np.array(
    [
        (78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308),
        (62, 183, 42, 41, 38, 12, 268, 271, 272, 407, 292),
        (76, 184, 74, 73, 72, 11, 302, 303, 304, 408, 306),
        (61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291),
    ]
)
LOWER_LIP = np.array(
    [
        (95, 88, 178, 87, 14, 317, 402, 318, 324),
        (96, 89, 179, 86, 15, 316, 403, 319, 325),
        (77, 90, 180, 85, 16, 315, 404, 320, 307),
        (146, 91, 181, 84, 17, 314, 405, 321, 375),
    ]
)
LIPS = np.hstack([UPPER_LIP, LOWER_LIP[:, ::-1]])
"""The same as four rings."""
UPPER_MIDDLE, LOWER_MIDDLE, MOUTH_CORNERS = 13, 14, [61, 291]

INNER_FACE = [*BROWS, *EYE_CORNERS, *NOSE, *LIPS[-1], 200, 50, 280]
ABOVE_THE_LIP = [92, 165, 167, 164, 393, 391, 322]
