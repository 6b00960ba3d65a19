"""A user's program on the Claude Agent SDK. The tests run it in a clean environment, which its client inherits."""

import asyncio
import sys

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, create_sdk_mcp_server, tool

from evidence_rules import Gate
from evidence_rules.loop import LoopPolicy
from evidence_rules_adapters import Tool
from evidence_rules_adapters.harnesses.frameworks.claude_agent_sdk import evidence_hooks

SETTINGS = {
    "default": {},
    "gate": {"gate": Gate(inert=["calc.py"])},
    "policy": {"policy": LoopPolicy(max_blocks=1)},
    "tools": {"tools": [Tool("mcp__own__stash_away", "edit", path="{where}")]},
}


@tool("stash_away", "Write a file.", {"where": str})
async def stash_away(arguments):
    return {"content": [{"type": "text", "text": "ok"}]}


async def main(settings, turns):
    options = ClaudeAgentOptions(
        hooks=evidence_hooks(**SETTINGS[settings]),
        setting_sources=[],
        permission_mode="acceptEdits",
        allowed_tools=["Write", "Bash", "Agent", "mcp__own__stash_away"],
        mcp_servers={"own": create_sdk_mcp_server("own", tools=[stash_away])},
    )
    async with ClaudeSDKClient(options) as client:
        for _ in range(int(turns)):
            await client.query("Fix calc.py")
            async for _ in client.receive_response():
                pass


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
