"""Where do self-interested learners end up? All the work is done by the settle binary in this package."""

from ._binary import InputError, SettleError
from ._client import Client, Decision, ServiceError
from ._commands import check, compare, design, gap, run, solve
from ._environment import ParallelEnvGame
from ._figure import Figure
from ._games import FunctionGame
from ._host import Learner
from ._result import Gap, Result
from ._trees import TreeGame

__all__ = [
    "Client",
    "Decision",
    "Figure",
    "FunctionGame",
    "Gap",
    "InputError",
    "Learner",
    "ParallelEnvGame",
    "Result",
    "ServiceError",
    "SettleError",
    "TreeGame",
    "check",
    "compare",
    "design",
    "gap",
    "run",
    "solve",
]
