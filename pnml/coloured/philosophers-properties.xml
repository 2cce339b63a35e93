<?xml version="1.0"?>
<property-set xmlns="http://mcc.lip6.fr/">
  <property>
    <id>most-eating</id>
    <formula><place-bound><place>eating</place></place-bound></formula>
  </property>
  <property>
    <id>all-can-wait</id>
    <formula>
      <exists-path><finally>
        <integer-le><integer-constant>5</integer-constant><tokens-count><place>waiting</place></tokens-count></integer-le>
      </finally></exists-path>
    </formula>
  </property>
  <property>
    <id>someone-can-always-eat</id>
    <formula>
      <all-paths><globally><exists-path><finally>
        <is-fireable><transition>take_right</transition></is-fireable>
      </finally></exists-path></globally></all-paths>
    </formula>
  </property>
</property-set>
