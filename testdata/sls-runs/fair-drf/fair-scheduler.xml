<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queue name="prod"><weight>3</weight></queue>
  <queue name="analytics"><weight>2</weight></queue>
  <queue name="adhoc"/>
</allocations>
