"""Drives headless Ardour 7: no display, JACK server or sound card is needed."""

import os
import re
import shutil
import subprocess
import time
import warnings
import xml.etree.ElementTree as ET

import pytest
import soundfile
from harness import FOR_HOSTS, SANITIZER

CREATE = """
local s = assert(create_session(arg[1], "s", math.tointeger(tonumber(arg[2]))))
local inputs, outputs = math.tointeger(tonumber(arg[3])), math.tointeger(tonumber(arg[4]))
for _ = 3, outputs do
  assert(s:master_out():input():add_port("", nil, ARDOUR.DataType("audio")) == 0)
end
assert(s:new_audio_track(inputs, outputs, nil, 1, "t", ARDOUR.PresentationInfo.max_order,
                         ARDOUR.TrackMode.Normal, false):size() == 1)
"""

POPULATE = """
local s = assert(load_session(arg[1], "s"))
local track = s:route_by_name("t"):to_track()
-- Ardour connects a new track on a thread of its own, which may or may not have run before the
-- save, and sums the outputs that the master has no input for.
track:set_strict_io(false)
for channel = 0, track:n_outputs():n_audio() - 1 do
  local port = track:output():audio(channel)
  port:disconnect_all()
  if channel < s:master_out():n_inputs():n_audio() then
    assert(port:connect(s:master_out():input():audio(channel):name()) == 0)
  end
end

local whole = ARDOUR.RegionFactory.region_by_id(PBD.ID(arg[2]))
assert(not whole:isnil(), "the input did not load")
local region = ARDOUR.RegionFactory.clone_region(whole, true, false)
track:playlist():add_region(region, Temporal.timepos_t(0), 1, false)
region:to_audioregion():set_fade_in_active(false)
region:to_audioregion():set_fade_out_active(false)

local insert = ARDOUR.LuaAPI.new_plugin(s, arg[3], ARDOUR.PluginType.LV2, "")
assert(not insert:isnil(), "Ardour does not accept the plugin")
assert(track:add_processor_by_index(insert, 0, nil, true) == 0, "it does not fit the track")
local plugin = insert:to_insert():plugin(0)
assert(arg[3] ~= "urn:binfold:stereo" or plugin:preset_by_label("Telephone").valid,
       "Ardour does not list the built-in presets")
assert(plugin:load_preset(plugin:preset_by_uri(arg[4])), "the preset did not load")
"""

REOPEN = """
local s = assert(load_session(arg[1], "s"))
local insert = s:route_by_name("t"):nth_plugin(0)
assert(not insert:isnil(), "the plugin is gone")

-- Ardour counts the control ports alone, so without the two for messages.
local function port(index) return (ARDOUR.LuaAPI.get_processor_param(insert, index - 2)) end
local BACKEND, LATENCY, DEVICE_SHARE = 17, 20, 25
local share
for _ = 1, 1500 do
  sleep(0.1)
  share = port(DEVICE_SHARE)
  if port(BACKEND) ~= 2 or share > 0 then break end
end
print("OUTPUTS", port(LATENCY), share)
for index = LATENCY + 1, DEVICE_SHARE + 3 do print("port", index, port(index)) end
"""

AUTOMATE = """
local s = assert(load_session(arg[1], "s"))
local insert = s:route_by_name("t"):nth_plugin(0)
local function automate(index, points)
  local parameter = Evoral.Parameter(ARDOUR.AutomationType.PluginAutomation, 0, index)
  local control = insert:to_automatable():automation_control(parameter, false)
  for _, point in ipairs(points) do
    control:alist():list():add(Temporal.timepos_t(point[1]), point[2], false, false)
  end
  control:set_automation_state(ARDOUR.AutoState.Play)
end
"""

RESET = """
local s = assert(load_session(arg[1], "s"))
assert(ARDOUR.LuaAPI.reset_processor_to_default(s:route_by_name("t"):nth_plugin(0)))
sleep(0.5)
"""

SAVE = """
assert(s:save_state("", false, false, false, false, false) == 0)
close_session()
"""


class Project:
    """A track with one plugin. Each step is an Ardour process of its own."""

    def __init__(self, home, lv2_path):
        if "libtsan" in SANITIZER:
            pytest.skip("ThreadSanitizer cannot see the GLib locks that order Ardour's threads")
        self.home = home
        self.folder = home / "project"
        self.log = home / "ardour.log"  # of the last step
        # The ports' resampler has 16 frames of latency, and on a busy machine an export can come
        # out early by just that. These tests have no varispeed, so it is turned off.
        config = home / ".config/ardour7/config"
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text('<Ardour><Config><Option name="port-resampler-quality" value="0"/>'
                          '</Config></Ardour>')
        self.environment = {
            "PATH": os.environ["PATH"],
            "LV2_PATH": ":".join(map(str, lv2_path)),
            "LC_ALL": "C.UTF-8",
            "HOME": str(home),
            "TMPDIR": str(home),
            # Ardour 7.3's AVX-512 mixing runs past the ends of buffers at some alignments, which
            # spoils samples and the heap. These flags leave it only its handling of denormals.
            "ARDOUR_FPU_FLAGS": "3",
            # Compiling the kernels is slow, and other tests have done it.
            "POCL_CACHE_DIR": os.environ.get("POCL_CACHE_DIR",
                                             os.path.expanduser("~/.cache/pocl/kcache")),
            "OCL_ICD_VENDORS": os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"),
            **FOR_HOSTS,
        }

    def _run(self, *command, is_stuck=lambda log: False, **environment):
        """What Ardour printed, or None if that shows for 20 s on end that it is stuck."""
        with self.log.open("w") as file:
            process = subprocess.Popen(command, env=self.environment | environment,
                                       stdin=subprocess.DEVNULL, stdout=file, stderr=file)
        began = moving = time.monotonic()
        try:
            while process.poll() is None:
                time.sleep(0.05)
                text, now = self.log.read_text(errors="replace"), time.monotonic()
                moving = moving if is_stuck(text) else now
                if now > moving + 20:
                    return None
                assert now < began + 200, text
        finally:
            process.kill()
            process.wait()
        text = self.log.read_text(errors="replace")
        assert process.returncode == 0, text
        return text

    def _script(self, code, *arguments):
        script = self.home / "step.lua"
        script.write_text(code + SAVE)
        return self._run("ardour7-lua", script, self.folder, *map(str, arguments))

    def _declare_input(self, sound, tail):
        """Ardour imports only through its window, so this writes the file into the XML."""
        info = soundfile.info(sound)
        tree = ET.parse(self.folder / "s.ardour")
        root = tree.getroot()
        first = int(root.get("id-counter")) + 100
        root.set("id-counter", str(first + 100))
        ticks = int(root.find("TempoMap").get("superclocks-per-second")) // info.samplerate
        region = {"name": "input", "id": str(first), "type": "audio", "whole-file": "1",
                  "start": "a0", "length": f"a{info.frames * ticks}@a0",
                  "channels": str(info.channels)}
        for channel in range(info.channels):
            source = str(first + 1 + channel)
            ET.SubElement(root.find("Sources"), "Source", name=sound.name, type="audio", flags="",
                          id=source, channel=str(channel), origin="", gain="1")
            region[f"source-{channel}"] = region[f"master-source-{channel}"] = source
        ET.SubElement(root.find("Regions"), "Region", region)
        ET.SubElement(root.find("Locations"), "Location", id=str(first + 99), name="session",
                      start="a0", end=f"a{(info.frames + tail) * ticks}", flags="IsSessionRange",
                      locked="0")
        root.set("session-range-is-free", "0")
        for panner in root.iter("PannerShell") if info.channels > 2 else ():
            panner.set("bypassed", "1")
        tree.write(self.folder / "s.ardour", encoding="UTF-8", xml_declaration=True)
        shutil.copy(sound, next(self.folder.glob("interchange/*/audiofiles")))
        return first

    def create(self, sound, tail, plugin, preset, outputs=2):
        """Makes and saves the project, which ends `tail` frames after the sound."""
        info = soundfile.info(sound)
        self._script(CREATE, info.samplerate, info.channels, outputs)
        self._script(POPULATE, self._declare_input(sound, tail), plugin, preset)

    def reopen_and_save(self):
        """The latency and the device's share, once any device that was asked for plays."""
        outputs = re.search(r"OUTPUTS\s+(\S+)\s+(\S+)", self._script(REOPEN))
        return float(outputs[1]), float(outputs[2])

    def automate(self, lanes):
        """`lanes` has a list of (frame, value) for each port index."""
        calls = (f"automate({index}, {{{', '.join('{%d, %g}' % point for point in points)}}})\n"
                 for index, points in lanes.items())
        self._script(AUTOMATE + "".join(calls))

    def reset_parameters(self):
        self._script(RESET)

    def control_flags(self, symbol):
        tree = ET.parse(self.folder / "s.ardour")
        control = tree.find(f".//Processor[@type='lv2']//Controllable[@symbol='{symbol}']")
        return control.get("flags")

    def archive(self, name):
        """Goes on with a copy that has files in place of links, as Session > Archive makes."""
        self.folder = shutil.copytree(self.folder, self.home / name)

    def move(self, name):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        self.folder = self.folder.rename(self.home / name)

    def set_controls(self, **values):
        tree = ET.parse(self.folder / "s.ardour")
        for symbol, value in values.items():
            for tag in ("Port", "Controllable"):
                tree.find(f".//Processor[@type='lv2']//{tag}[@symbol='{symbol}']").set(
                    "value", str(value))
        tree.write(self.folder / "s.ardour", encoding="UTF-8", xml_declaration=True)

    def export(self, **environment):
        target = self.home / "export.wav"
        # On a busy machine Ardour 7.3 can deadlock before it exports a frame: it holds its process
        # lock in start_audio_export() and waits for its butler, which wants that lock.
        # Only such a run, which has written no sample, is repeated.
        for _ in range(3):
            target.unlink(missing_ok=True)
            log = self._run("ardour7-export", "-b", "float", "-o", target, self.folder, "s",
                            is_stuck=lambda log: "* Writing" in log and "* Exporting" not in log,
                            **environment)
            if log is not None:
                return soundfile.read(target, dtype="float32")[0]
            assert not target.exists() or not soundfile.read(target)[0].size, \
                "Ardour hung after it had begun to export"
            warnings.warn("Ardour did not start the export, and is run again")
        raise AssertionError("Ardour never started the export")
