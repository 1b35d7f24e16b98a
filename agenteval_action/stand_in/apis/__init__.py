"""The model APIs that the stand-in speaks, one module each."""

from agenteval_action.stand_in.apis import anthropic_messages, openai_chat, openai_responses
from agenteval_action.stand_in.apis.common import Api

_ALL: tuple[Api, ...] = (openai_chat, openai_responses, anthropic_messages)
APIS = {api.PATH: api for api in _ALL}
