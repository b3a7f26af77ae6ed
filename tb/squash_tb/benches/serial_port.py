"""Starts sq_serial_port, and waits until the host has gone."""

from typing import Any

import cocotb
from cocotb.triggers import RisingEdge, Timer


@cocotb.test()
async def serve(port: Any) -> None:
    await Timer(1, "ns")
    port.start.value = 1
    await RisingEdge(port.done)
    await Timer(1, "ns")
