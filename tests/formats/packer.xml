<?xml version="1.0" encoding="utf-8"?>
<!-- The project that the samples with "project" in their names belong to. -->
<project xmlns="http://www.plcopen.org/xml/tc6_0201">
  <fileHeader companyName="fbdsim" productName="Unnamed" productVersion="1" creationDateTime="2026-01-01T00:00:00"/>
  <contentHeader name="Packer"/>
  <types>
    <dataTypes>
      <dataType name="Mode"><baseType><enum><values><value name="Off"/><value name="Slow"/><value name="Fast"/></values></enum></baseType></dataType>
    </dataTypes>
    <pous>
      <pou name="Packer" pouType="program">
        <interface>
          <localVars>
            <variable name="start" address="%IX0.0"><type><BOOL/></type></variable>
            <variable name="stop" address="%IX0.1"><type><BOOL/></type></variable>
            <variable name="part" address="%IX0.2"><type><BOOL/></type></variable>
            <variable name="motor" address="%QX0.0"><type><BOOL/></type></variable>
            <variable name="full" address="%QX0.1"><type><BOOL/></type></variable>
            <variable name="x" address="%QW0"><type><INT/></type></variable>
            <variable name="counted" address="%QW1"><type><INT/></type></variable>
          </localVars>
          <localVars retain="true">
            <variable name="step" address="%MW0"><type><INT/></type><initialValue><simpleValue value="1"/></initialValue></variable>
            <variable name="total" address="%MW1"><type><INT/></type></variable>
            <variable name="mode"><type><derived name="Mode"/></type><initialValue><simpleValue value="Slow"/></initialValue></variable>
            <variable name="parts"><type><derived name="CTU"/></type></variable>
          </localVars>
        </interface>
        <body>
          <LD>
            <leftPowerRail localId="1"><position x="0" y="40"/></leftPowerRail>
            <contact localId="2"><position x="0" y="80"/><connectionPointIn><connection refLocalId="1"/></connectionPointIn><variable>start</variable></contact>
            <contact localId="3"><position x="0" y="120"/><connectionPointIn><connection refLocalId="1"/></connectionPointIn><variable>motor</variable></contact>
            <contact localId="4" negated="true"><position x="0" y="160"/><connectionPointIn><connection refLocalId="2"/><connection refLocalId="3"/></connectionPointIn><variable>stop</variable></contact>
            <coil localId="5"><position x="0" y="200"/><connectionPointIn><connection refLocalId="4"/></connectionPointIn><variable>motor</variable></coil>
            <contact localId="6"><position x="0" y="240"/><connectionPointIn><connection refLocalId="1"/></connectionPointIn><variable>motor</variable></contact>
            <contact localId="7"><position x="0" y="280"/><connectionPointIn><connection refLocalId="6"/></connectionPointIn><variable>part</variable></contact>
            <inVariable localId="8"><position x="0" y="320"/><expression>3</expression></inVariable>
            <block localId="9" typeName="CTU" instanceName="parts"><position x="0" y="360"/><inputVariables>
              <variable formalParameter="CU"><connectionPointIn><connection refLocalId="7"/></connectionPointIn></variable>
              <variable formalParameter="PV"><connectionPointIn><connection refLocalId="8"/></connectionPointIn></variable>
            </inputVariables></block>
            <coil localId="10"><position x="0" y="400"/><connectionPointIn><connection refLocalId="9" formalParameter="Q"/></connectionPointIn><variable>full</variable></coil>
            <outVariable localId="11"><position x="0" y="440"/><connectionPointIn><connection refLocalId="9" formalParameter="CV"/></connectionPointIn><expression>counted</expression></outVariable>
            <contact localId="12" edge="rising"><position x="0" y="480"/><connectionPointIn><connection refLocalId="1"/></connectionPointIn><variable>part</variable></contact>
            <inVariable localId="13"><position x="0" y="520"/><expression>total</expression></inVariable>
            <inVariable localId="14"><position x="0" y="560"/><expression>step</expression></inVariable>
            <block localId="15" typeName="ADD"><position x="0" y="600"/><inputVariables>
              <variable formalParameter="EN"><connectionPointIn><connection refLocalId="12"/></connectionPointIn></variable>
              <variable formalParameter="IN1"><connectionPointIn><connection refLocalId="13"/></connectionPointIn></variable>
              <variable formalParameter="IN2"><connectionPointIn><connection refLocalId="14"/></connectionPointIn></variable>
            </inputVariables></block>
            <outVariable localId="16"><position x="0" y="640"/><connectionPointIn><connection refLocalId="15" formalParameter="OUT"/></connectionPointIn><expression>total</expression></outVariable>
            <inVariable localId="17"><position x="0" y="680"/><expression>total + 1</expression></inVariable>
            <outVariable localId="18"><position x="0" y="720"/><connectionPointIn><connection refLocalId="17"/></connectionPointIn><expression>x</expression></outVariable>
            <inVariable localId="19"><position x="0" y="760"/><expression>x * 10</expression></inVariable>
            <outVariable localId="20"><position x="0" y="800"/><connectionPointIn><connection refLocalId="19"/></connectionPointIn><expression>x</expression></outVariable>
            <contact localId="21"><position x="0" y="840"/><connectionPointIn><connection refLocalId="1"/></connectionPointIn><variable>full</variable></contact>
            <inVariable localId="22"><position x="0" y="880"/><expression>Fast</expression></inVariable>
            <block localId="23" typeName="MOVE"><position x="0" y="920"/><inputVariables>
              <variable formalParameter="EN"><connectionPointIn><connection refLocalId="21"/></connectionPointIn></variable>
              <variable formalParameter="IN"><connectionPointIn><connection refLocalId="22"/></connectionPointIn></variable>
            </inputVariables></block>
            <outVariable localId="24"><position x="0" y="960"/><connectionPointIn><connection refLocalId="23" formalParameter="OUT"/></connectionPointIn><expression>mode</expression></outVariable>
          </LD>
        </body>
      </pou>
    </pous>
  </types>
  <instances>
    <configurations>
      <configuration name="Line">
        <resource name="Controller">
          <task name="cyclic" priority="0" interval="T#20ms"><pouInstance name="the_packer" typeName="Packer"/></task>
        </resource>
      </configuration>
    </configurations>
  </instances>
</project>
