<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="IPDM E/R" instantiationToken="acnet-ipdm-bus"
    description="An IPDM E/R on two CAN buses." variableNamingConvention="structured">
  <CoSimulation modelIdentifier="ipdm" canHandleVariableCommunicationStepSize="true" hasEventMode="true"/>
  <DefaultExperiment startTime="0" stepSize="0.01"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent" variability="continuous"/>
    <Clock name="vcan0.Rx_Clock" valueReference="1" causality="input" intervalVariability="triggered"/>
    <Binary name="vcan0.Rx_Data" valueReference="2" causality="input" variability="discrete" clocks="1"
        maxSize="6144" mimeType="application/org.fmi-standard.fmi-ls-bus.can; version=&quot;1.0.0&quot;">
      <Start value=""/>
    </Binary>
    <Clock name="vcan0.Tx_Clock" valueReference="3" causality="output" intervalVariability="triggered"/>
    <Binary name="vcan0.Tx_Data" valueReference="4" causality="output" variability="discrete" clocks="3"
        maxSize="6144" mimeType="application/org.fmi-standard.fmi-ls-bus.can; version=&quot;1.0.0&quot;"/>
    <Clock name="vcan1.Rx_Clock" valueReference="5" causality="input" intervalVariability="triggered"/>
    <Binary name="vcan1.Rx_Data" valueReference="6" causality="input" variability="discrete" clocks="5"
        maxSize="6144" mimeType="application/org.fmi-standard.fmi-ls-bus.can; version=&quot;1.0.0&quot;">
      <Start value=""/>
    </Binary>
    <Clock name="vcan1.Tx_Clock" valueReference="7" causality="output" intervalVariability="triggered"/>
    <Binary name="vcan1.Tx_Data" valueReference="8" causality="output" variability="discrete" clocks="7"
        maxSize="6144" mimeType="application/org.fmi-standard.fmi-ls-bus.can; version=&quot;1.0.0&quot;"/>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="3" dependencies=""/>
    <Output valueReference="4" dependencies=""/>
    <Output valueReference="7" dependencies=""/>
    <Output valueReference="8" dependencies=""/>
    <InitialUnknown valueReference="3" dependencies=""/>
    <InitialUnknown valueReference="7" dependencies=""/>
  </ModelStructure>
</fmiModelDescription>
