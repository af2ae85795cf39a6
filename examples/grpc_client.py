"""Injects high pressure over gRPC, and watches the A/C relay open and close again. Run `acnet up` first.

It learns the messages by reflection, so it needs no generated code.
"""

import argparse
import sys
from collections.abc import Iterator
from typing import Any

import grpc
from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

ECM_PORT, IPDM_PORT = 17052, 17054
TIMEOUT_S = 20


class Node:
    """One node's acnet.v1.Control service, with dictionaries for messages."""

    def __init__(self, address: str) -> None:
        self.channel = grpc.insecure_channel(address)
        pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(self.channel))
        self.service = pool.FindServiceByName("acnet.v1.Control")

    def stream(self, name: str, /, **fields: Any) -> Iterator[dict[str, Any]]:
        method = self.service.FindMethodByName(name)
        request = json_format.ParseDict(fields, message_factory.GetMessageClass(method.input_type)())
        rpc = self.channel.unary_stream(
            f"/{self.service.full_name}/{name}",
            request_serializer=type(request).SerializeToString,
            response_deserializer=message_factory.GetMessageClass(method.output_type).FromString,
        )
        return map(json_format.MessageToDict, rpc(request, timeout=TIMEOUT_S))

    def call(self, name: str, /, **fields: Any) -> dict[str, Any]:
        """On the wire, a plain call is a stream of one response."""
        (response,) = self.stream(name, **fields)
        return response

    def wait_for(self, name: str, wanted: object) -> None:
        states = self.stream("WatchState", names=[name], interval="10ms", values_only=True)
        next(state for state in states if state["values"][name] == wanted)
        print(f"{name} is {wanted}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port-offset", type=int, default=0, help="as given to `acnet up`")
    offset = parser.parse_args().port_offset
    ecm, ipdm = (Node(f"127.0.0.1:{port + offset}") for port in (ECM_PORT, IPDM_PORT))

    ipdm.wait_for("ipdm.ac_relay", True)
    ecm.call("InjectFault", name="high-pressure", params={"mpa": 3.5})
    try:
        ipdm.wait_for("ipdm.ac_relay", False)
        values = ecm.call("GetState")["values"]
        print(f"the ECM reads {values['ecm.pressure_mpa']} MPa and cuts for {values['ecm.cut_reason']}")
    finally:
        ecm.call("ClearFaults", name="high-pressure")
    ipdm.wait_for("ipdm.ac_relay", True)


if __name__ == "__main__":
    try:
        main()
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
