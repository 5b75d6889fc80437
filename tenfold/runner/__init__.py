"""Running studies: planning, digests and jobs."""
