"""The models of the paper: OpenGait's networks, and a pretrained video prior."""
