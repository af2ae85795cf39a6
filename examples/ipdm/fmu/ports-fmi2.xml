<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="IPDM E/R" guid="acnet-ipdm-ports"
    description="The control logic of an IPDM E/R. Its ports are named after the signals that they join.">
  <CoSimulation modelIdentifier="ipdm" canHandleVariableCommunicationStepSize="true"
      canNotUseMemoryManagementFunctions="true"/>
  <UnitDefinitions>
    <Unit name="%"/>
  </UnitDefinitions>
  <DefaultExperiment startTime="0" stepSize="0.01"/>
  <ModelVariables>
    <ScalarVariable name="IpdmIgnition" valueReference="1" causality="input" variability="discrete">
      <Integer start="0"/>
    </ScalarVariable>
    <ScalarVariable name="CompressorRequest" valueReference="2" causality="input" variability="discrete">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="CoolingFanDemand" valueReference="3" causality="input" variability="discrete">
      <Real unit="%" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="EcvDuty" valueReference="4" causality="input" variability="discrete">
      <Real unit="%" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="DriverDoorOpen" valueReference="5" causality="input" variability="discrete">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="lost_EngineRequests" valueReference="6" causality="input" variability="discrete">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="lost_EcmClimate" valueReference="7" causality="input" variability="discrete">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="lost_BodyStatus" valueReference="8" causality="input" variability="discrete">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="AcRelayCoil" valueReference="9" causality="output" variability="discrete" initial="exact">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="AcRelay" valueReference="10" causality="output" variability="discrete" initial="exact">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="FanDrive" valueReference="11" causality="output" variability="discrete" initial="exact">
      <Real unit="%" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="EcvDrive" valueReference="12" causality="output" variability="discrete" initial="exact">
      <Real unit="%" start="0"/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="9" dependencies=""/>
      <Unknown index="10" dependencies=""/>
      <Unknown index="11" dependencies=""/>
      <Unknown index="12" dependencies=""/>
    </Outputs>
  </ModelStructure>
</fmiModelDescription>
