<?xml version="1.0"?>
<asdf>
  <scene_setup>
    <volume>0</volume>
    <reference>
      <position x="0" y="0"/>
      <orientation azimuth="40"/>
    </reference>
    <source name="s1" model="point" mute="false" volume="0" properties-file="/tmp/wt/scratch/spatial/circle.wav">
      <port>p1</port>
      <position x="0" y="1"/>
      <orientation azimuth="0"/>
    </source>
    <source name="s2" model="point" mute="false" volume="0" properties-file="/tmp/wt/scratch/spatial/circle.wav">
      <port>p2</port>
      <position x="0" y="1"/>
      <orientation azimuth="0"/>
    </source>
  </scene_setup>
</asdf>
