"""The target of each role."""

from evolution.prover.roles import Role
from evolution.targets.bridge import BridgeTarget
from evolution.targets.explorer import ExplorerTarget
from evolution.targets.microkernel import MicrokernelTarget
from evolution.targets.role import RoleTarget
from evolution.targets.verifier import VerifierTarget

TARGETS: dict[Role, type[RoleTarget]] = {
    "bridge": BridgeTarget,
    "explorer": ExplorerTarget,
    "microkernel": MicrokernelTarget,
    "verifier": VerifierTarget,
}
