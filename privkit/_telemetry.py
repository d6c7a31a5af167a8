"""Libraries read these switches when they are imported, so importing privkit sets them."""

import os


def switch_off_telemetry() -> None:
    os.environ.update(
        HF_HUB_DISABLE_TELEMETRY="1",
        ORT_DISABLE_TELEMETRY="1",
        YOLO_OFFLINE="true",
        YOLO_AUTOINSTALL="false",
    )
