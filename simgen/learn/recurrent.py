"""The policy network with an LSTM, for sb3-contrib's recurrent PPO. Only a preset with `lstm` imports this."""

from typing import Any

import torch
from sb3_contrib.common.recurrent.policies import RecurrentMultiInputActorCriticPolicy
from sb3_contrib.common.recurrent.type_aliases import RNNStates
from stable_baselines3.common.torch_layers import MlpExtractor


class RecurrentNetwork(RecurrentMultiInputActorCriticPolicy):
    """A recurrent policy whose actor and critic share one LSTM, and both train it.

    A skip connection also gives them the extractor's features, so reactive control is learned as fast as with no LSTM.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{**kwargs, "shared_lstm": True, "enable_critic_lstm": False})

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = MlpExtractor(self.features_dim + self.lstm_output_dim, [], self.activation_fn, self.device)

    @staticmethod
    def _process_sequence(
        features: torch.Tensor, lstm_states: Any, episode_starts: torch.Tensor, lstm: torch.nn.LSTM
    ) -> Any:
        """Run the LSTM. The buffer cuts sequences where episodes begin, so one reset and one call serve all steps."""
        hidden, cell = lstm_states
        num_sequences = hidden.shape[1]
        keep_state = 1 - episode_starts.reshape(num_sequences, -1)[None, :, :1]
        steps = features.reshape(num_sequences, -1, lstm.input_size).transpose(0, 1)
        outputs, states = lstm(steps, (hidden * keep_state, cell * keep_state))
        return torch.cat([features, outputs.transpose(0, 1).flatten(0, 1)], dim=1), states

    def evaluate_actions(  # type: ignore[override]
        self, obs: Any, actions: torch.Tensor, lstm_states: RNNStates, episode_starts: torch.Tensor
    ) -> Any:
        features: Any = self.extract_features(obs)
        latent, _ = self._process_sequence(features, lstm_states.pi, episode_starts, self.lstm_actor)
        distribution = self._get_action_dist_from_latent(latent)
        return self.value_net(latent), distribution.log_prob(actions), distribution.entropy()
