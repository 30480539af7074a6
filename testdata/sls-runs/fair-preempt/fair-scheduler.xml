<allocations>
  <defaultFairSharePreemptionTimeout>3</defaultFairSharePreemptionTimeout>
  <defaultFairSharePreemptionThreshold>0.8</defaultFairSharePreemptionThreshold>
  <queue name="prod"><weight>3</weight></queue>
  <queue name="analytics"><weight>2</weight></queue>
  <queue name="adhoc"/>
</allocations>
