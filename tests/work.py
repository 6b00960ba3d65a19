"""Work counted in function calls, which no load on the machine changes."""

import cProfile
import pstats


def calls(function, *arguments):
    function(*arguments)  # imports, patterns and caches
    with cProfile.Profile() as profile:
        function(*arguments)
    return pstats.Stats(profile).total_calls
