"""The critic: a vision model that looks at a world and says whether it answers the request."""

from simgen.coder.critic.critic import Critic

__all__ = ["Critic"]
