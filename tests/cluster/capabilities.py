"""Reads /proc/PID/task/*/status."""

import re

NUMBERS = {"dac_override": 1, "dac_read_search": 2, "net_bind_service": 10, "sys_admin": 21,
           "perfmon": 38, "bpf": 39}


def held(status):
    """What any of the threads holds or may regain. Those without a name above are numbers."""
    masks = [int(mask, 16) for mask in re.findall(r"Cap(?:Inh|Prm|Eff|Amb):\s+(\w+)", status)]
    assert masks and set(re.findall(r"NoNewPrivs:\s+(\d)", status)) == {"1"}
    names = {number: name for name, number in NUMBERS.items()}
    return {names.get(bit, bit) for mask in masks for bit in range(64) if mask >> bit & 1}
