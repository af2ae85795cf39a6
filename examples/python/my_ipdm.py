"""An IPDM E/R of your own, as a Python class. See docs/python.md."""

import acnet

FAIL_SAFE_FAN_PCT = 100  # FSF-2; related


class Ipdm(acnet.Ecu):
    """It has no diagnostics and no self-test."""

    def step(self) -> None:
        inputs, outputs = self.inputs, self.outputs
        is_on = inputs["IpdmIgnition"] in ("on", "start")
        # The signals of a lost message are 0, so without the ECM the relay opens.
        relay = is_on and inputs["CompressorRequest"]
        is_ecm_lost = inputs["lost.EngineRequests"] or inputs["lost.EcmClimate"]
        fan_pct = FAIL_SAFE_FAN_PCT if is_ecm_lost else inputs["CoolingFanDemand"]

        outputs["AcRelayCoil"] = outputs["AcRelay"] = relay
        outputs["FanDrive"] = fan_pct if is_on else 0
        outputs["EcvDrive"] = inputs["EcvDuty"] if is_on else 0
