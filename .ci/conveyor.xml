<?xml version="1.0" encoding="utf-8"?>
<project xmlns="http://www.plcopen.org/xml/tc6_0201">
  <fileHeader companyName="fbdsim" productName="Conveyor" productVersion="1" creationDateTime="2026-01-01T00:00:00"/>
  <contentHeader name="Conveyor">
    <coordinateInfo>
      <fbd><scaling x="10" y="10"/></fbd>
      <ld><scaling x="10" y="10"/></ld>
      <sfc><scaling x="10" y="10"/></sfc>
    </coordinateInfo>
  </contentHeader>
  <types>
    <dataTypes/>
    <pous>
      <pou name="Conveyor" pouType="program">
        <interface>
          <localVars>
            <variable name="start_button" address="%IX0.1"><type><BOOL/></type></variable>
            <variable name="stop_button" address="%IX0.2"><type><BOOL/></type></variable>
            <variable name="motor" address="%QX0.0"><type><BOOL/></type></variable>
            <variable name="batch" address="%MW0"><type><INT/></type></variable>
          </localVars>
          <localVars>
            <variable name="seal"><type><derived name="RS"/></type></variable>
          </localVars>
        </interface>
        <body>
          <FBD>
            <inVariable localId="1" width="110" height="30">
              <position x="20" y="50"/>
              <connectionPointOut/>
              <expression>start_button</expression>
            </inVariable>
            <inVariable localId="2" width="110" height="30">
              <position x="20" y="90"/>
              <connectionPointOut/>
              <expression>stop_button</expression>
            </inVariable>
            <block localId="3" typeName="RS" instanceName="seal" width="60" height="100">
              <position x="180" y="30"/>
              <inputVariables>
                <variable formalParameter="S"><connectionPointIn><connection refLocalId="1"/></connectionPointIn></variable>
                <variable formalParameter="R1"><connectionPointIn><connection refLocalId="2"/></connectionPointIn></variable>
              </inputVariables>
              <inOutVariables/>
              <outputVariables>
                <variable formalParameter="Q1"><connectionPointOut/></variable>
              </outputVariables>
            </block>
            <outVariable localId="4" width="70" height="30">
              <position x="290" y="50"/>
              <connectionPointIn><connection refLocalId="3" formalParameter="Q1"/></connectionPointIn>
              <expression>motor</expression>
            </outVariable>
          </FBD>
        </body>
      </pou>
    </pous>
  </types>
  <instances>
    <configurations>
      <configuration name="Config0">
        <resource name="Res0">
          <task name="task0" priority="0" interval="T#20ms">
            <pouInstance name="instance0" typeName="Conveyor"/>
          </task>
        </resource>
      </configuration>
    </configurations>
  </instances>
</project>
