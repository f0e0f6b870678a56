"""The write, check and repair loop, its two coders and the critic."""
