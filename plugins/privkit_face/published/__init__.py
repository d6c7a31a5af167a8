"""The face backends that run SFace, insightface's models and GFPGAN."""
