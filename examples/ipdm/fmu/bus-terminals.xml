<?xml version="1.0" encoding="UTF-8"?>
<fmiTerminalsAndIcons fmiVersion="3.0">
  <Terminals>
    <Terminal name="vcan0" terminalKind="org.fmi-ls-bus.network-terminal" matchingRule="org.fmi-ls-bus.transceiver">
      <TerminalMemberVariable variableKind="signal" variableName="vcan0.Rx_Clock" memberName="Rx_Clock"/>
      <TerminalMemberVariable variableKind="signal" variableName="vcan0.Rx_Data" memberName="Rx_Data"/>
      <TerminalMemberVariable variableKind="signal" variableName="vcan0.Tx_Clock" memberName="Tx_Clock"/>
      <TerminalMemberVariable variableKind="signal" variableName="vcan0.Tx_Data" memberName="Tx_Data"/>
    </Terminal>
    <Terminal name="vcan1" terminalKind="org.fmi-ls-bus.network-terminal" matchingRule="org.fmi-ls-bus.transceiver">
      <TerminalMemberVariable variableKind="signal" variableName="vcan1.Rx_Clock" memberName="Rx_Clock"/>
      <TerminalMemberVariable variableKind="signal" variableName="vcan1.Rx_Data" memberName="Rx_Data"/>
      <TerminalMemberVariable variableKind="signal" variableName="vcan1.Tx_Clock" memberName="Tx_Clock"/>
      <TerminalMemberVariable variableKind="signal" variableName="vcan1.Tx_Data" memberName="Tx_Data"/>
    </Terminal>
  </Terminals>
</fmiTerminalsAndIcons>
