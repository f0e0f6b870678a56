"""The critic: a vision model that looks at a world and says whether it answers the brief."""

from simgen.coder.critic.critic import Critic, is_unreadable

__all__ = ["Critic", "is_unreadable"]
