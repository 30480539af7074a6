<?xml version="1.0"?>
<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queue name="etl">
    <weight>4</weight>
    <!-- An urgent job takes room from the long ones in its own queue. -->
    <fairSharePreemptionTimeout>20</fairSharePreemptionTimeout>
  </queue>
  <queue name="reports">
    <minResources>131072 mb, 32 vcores</minResources>
    <minSharePreemptionTimeout>30</minSharePreemptionTimeout>
    <maxRunningApps>4</maxRunningApps>
  </queue>
  <queue name="analysts" type="parent">
    <weight>2</weight>
    <maxResources>50%</maxResources>
    <maxChildResources>98304 mb, 24 vcores</maxChildResources>
  </queue>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="nestedUserQueue">
      <rule name="default" queue="analysts"/>
    </rule>
  </queuePlacementPolicy>
</allocations>
