"""Why a hook decided as it did: the stop judged again, the settings that would settle it, and its story."""
