# The plugins, their parameters and their texts. The Turtle, the tables of parameters.h, the keys
# of the state and the editor's ranges and choices all come from here: table.cmake explains a row.
#
# Saved projects depend on every symbol, index, default and meaning. A port's index is its place in
# this file, so new rows go at the end, and their defaults must leave the sound as it was.

variant(mono "Mono" 1 1)
variant(mono-to-stereo "Mono to Stereo" 1 2)
variant(stereo "Stereo" 2 2)

# The file that plays, or that a project names and is missing.
text(ir "Filter file" Path WRITABLE)
# The preset that plays instead of a file.
text(preset "Preset" String)
# Why the last change failed.
text(error "Error" String)
# A line each: the file's format, choices made, and warnings after BF_WARNING_PREFIX.
text(notes "Notes" String)
# "CPU (AVX2)", or the OpenCL device's name.
text(device "Device" String)
text(reason "Why that device" String)

group(mix "Mix" Input IN_PRESETS)
group(shape "Shape" Input IN_PRESETS)
group(file "File" Input IN_PRESETS)
group(engine "Engine" Input)
group(status "Status" Output)

message_ports()

parameter(enabled "Enabled" MIX TOGGLE DEFAULT 1 DESIGNATION enabled
  ABOUT "Off passes the input, delayed by the latency.")
parameter(freewheel "Freewheel" MIX TOGGLE DEFAULT 0 DESIGNATION freeWheeling HIDDEN)
parameter(wet "Wet" MIX GROUP mix RANGE -80 24 DEFAULT 0 UNIT db POINTS -80 "Off"
  ABOUT "Level of the filtered signal.")
parameter(dry "Dry" MIX GROUP mix RANGE -80 24 DEFAULT -80 UNIT db POINTS -80 "Off"
  ABOUT "Level of the input, aligned to the latency.")

parameter(predelay "Pre-delay" SHAPING GROUP shape RANGE 0 1000 DEFAULT 0 UNIT ms
  ABOUT "Delays the wet signal alone.")
parameter(start "Start" SHAPING GROUP shape RANGE 0 10000 DEFAULT 0 UNIT ms
  ABOUT "Cuts this much from the front of the filter.")
parameter(length "Length" SHAPING GROUP shape RANGE 0 60000 DEFAULT 0 UNIT ms POINTS 0 "All"
  ABOUT "Keeps this much of the filter and fades its end; 0 keeps all.")
parameter(lowcut "Low cut" SHAPING GROUP shape RANGE 10 20000 DEFAULT 10 UNIT hz LOGARITHMIC
  POINTS 10 "Off" ABOUT "The -6 dB point; off at the minimum.")
parameter(highcut "High cut" SHAPING GROUP shape RANGE 20 24000 DEFAULT 24000 UNIT hz LOGARITHMIC
  POINTS 24000 "Off" ABOUT "The -6 dB point; off at the maximum.")
parameter(phase "Phase" SHAPING GROUP shape DEFAULT 0 CHOICES 0 "Minimum" 1 "Linear"
  ABOUT "Of the cuts. Linear phase adds latency.")
parameter(normalize "Normalize" SHAPING GROUP shape TOGGLE DEFAULT 0
  ABOUT "Scales the filter to unit energy.")

parameter(layout "Layout" READING GROUP file DEFAULT 0
  CHOICES 0 "Auto" 1 "Parallel" 2 "Split" 3 "True stereo" 4 "HeSuVi" 5 "Packed"
  ABOUT "How the file's channels are routed.")
parameter(filter_latency "Filter latency" SHAPING GROUP file RANGE -1 131072 INTEGER DEFAULT 0
  UNIT frame POINTS -1 "At the peak"
  ABOUT "The file's own delay, to report as latency; -1 takes its peak.")
parameter(raw_format "Raw format" READING GROUP file DEFAULT 0
  CHOICES 0 "Auto" 1 "32-bit float" 2 "64-bit float" 3 "16-bit integer" 4 "24-bit integer"
    5 "32-bit integer"
  ABOUT "For a little-endian file with no header.")
parameter(file_rate "File rate" READING GROUP file RANGE 0 768000 INTEGER DEFAULT 0 UNIT hz
  POINTS 0 "The host's" ABOUT "For a text or raw file that gives no rate; 0 takes the host's.")

parameter(backend "Back end" ENGINE GROUP engine DEFAULT 0 CHOICES 0 "Auto" 1 "CPU" 2 "OpenCL"
  ABOUT "Auto uses a GPU only where that repays it.")
parameter(buffered "Buffered" ENGINE GROUP engine TOGGLE DEFAULT 0
  ABOUT "Allows latency, to save CPU or to put the whole filter on the GPU.")
parameter(buffer_frames "Buffer" ENGINE GROUP engine DEFAULT 4096 UNIT frame
  CHOICES 64 "64" 128 "128" 256 "256" 512 "512" 1024 "1024" 2048 "2048" 4096 "4096" 8192 "8192"
    16384 "16384" 32768 "32768"
  ABOUT "The latency that Buffered adds.")

parameter(latency "Latency" OUTPUT RANGE 0 262144 INTEGER UNIT frame DESIGNATION latency)
parameter(status "Status" OUTPUT GROUP status
  CHOICES 0 "Ready" 1 "Loading" 2 "Playing, with a warning" 3 "Change failed: old filter kept"
    4 "No filter: wet is silent"
  ABOUT "The host's log gives the cause in words.")
parameter(load "Load" OUTPUT GROUP status RANGE 0 100 UNIT pc
  ABOUT "Of one core: the callback and the workers together.")
parameter(late "Late" OUTPUT GROUP status RANGE 0 1000000 INTEGER
  ABOUT "How often the audio thread had to wait for work.")
parameter(device "Device" OUTPUT GROUP status CHOICES 0 "CPU" 1 "GPU" 2 "OpenCL, not a GPU")
parameter(device_share "Device share" OUTPUT GROUP status RANGE 0 100 UNIT pc
  ABOUT "Of the taps.")
parameter(round_trip "Round trip" OUTPUT GROUP status RANGE 0 1000 UNIT ms
  ABOUT "How long the device takes over its most urgent stage.")
parameter(slack "Slack" OUTPUT GROUP status RANGE 0 1000 UNIT ms
  ABOUT "How long it may take.")
parameter(failovers "Fail-overs" OUTPUT GROUP status RANGE 0 1000000 INTEGER
  ABOUT "Stages that the CPU took over from the device.")

audio_ports()
