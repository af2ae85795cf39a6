<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="IPDM E/R" instantiationToken="acnet-ipdm-ports"
    description="The control logic of an IPDM E/R. Its ports are named after the signals that they join.">
  <CoSimulation modelIdentifier="ipdm" canHandleVariableCommunicationStepSize="true"/>
  <UnitDefinitions>
    <Unit name="%"/>
  </UnitDefinitions>
  <DefaultExperiment startTime="0" stepSize="0.01"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent" variability="continuous"/>
    <Int32 name="IpdmIgnition" valueReference="1" causality="input" variability="discrete" start="0"/>
    <Boolean name="CompressorRequest" valueReference="2" causality="input" variability="discrete" start="false"/>
    <Float64 name="CoolingFanDemand" valueReference="3" causality="input" variability="discrete" unit="%" start="0"/>
    <Float64 name="EcvDuty" valueReference="4" causality="input" variability="discrete" unit="%" start="0"/>
    <Boolean name="DriverDoorOpen" valueReference="5" causality="input" variability="discrete" start="false"/>
    <Boolean name="lost_EngineRequests" valueReference="6" causality="input" variability="discrete" start="false"/>
    <Boolean name="lost_EcmClimate" valueReference="7" causality="input" variability="discrete" start="false"/>
    <Boolean name="lost_BodyStatus" valueReference="8" causality="input" variability="discrete" start="false"/>
    <Boolean name="AcRelayCoil" valueReference="9" causality="output" variability="discrete" initial="exact" start="false"/>
    <Boolean name="AcRelay" valueReference="10" causality="output" variability="discrete" initial="exact" start="false"/>
    <Float64 name="FanDrive" valueReference="11" causality="output" variability="discrete" initial="exact" unit="%" start="0"/>
    <Float64 name="EcvDrive" valueReference="12" causality="output" variability="discrete" initial="exact" unit="%" start="0"/>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="9" dependencies=""/>
    <Output valueReference="10" dependencies=""/>
    <Output valueReference="11" dependencies=""/>
    <Output valueReference="12" dependencies=""/>
  </ModelStructure>
</fmiModelDescription>
