"""The synthetic faces that new identities come from."""
