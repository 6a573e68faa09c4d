"""The ways in: webcam, uploads, rosters and invitations."""
