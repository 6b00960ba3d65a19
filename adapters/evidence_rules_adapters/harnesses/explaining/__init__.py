"""Why a hook decided as it did: the stop judged again, the settings that would lift the block, and its story."""
