-- WirePlumber's usual policy, without the monitors that would open this machine's devices.
load_module("metadata")
default_access.properties["enable-flatpak-portal"] = false  -- it needs D-Bus
default_access.enable()
device_defaults.enable()
stream_defaults.enable()
load_script("suspend-node.lua")
