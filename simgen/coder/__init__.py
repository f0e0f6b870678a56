"""Turning a request into a scene program whose worlds pass the checks. Start reading at `loop.RepairLoop`."""
