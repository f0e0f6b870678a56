"""Calling language and vision models. Start reading at `client.ModelClient.ask`.

A call reserves tokens in `budget`, is looked up in `cache`, and otherwise goes out through `agent`, which runs one turn
of a pydantic-ai agent on the model from `connection`. `failures` says what an error means, and `parsing` reads replies.
"""
