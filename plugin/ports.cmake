# The plugins, their texts, and the order of their ports. With the core's table of parameters, this
# gives the Turtle, the tables of parameters.h and the keys of the state. table.cmake explains a row.
#
# Saved projects depend on every symbol and index, so ports are only ever added at the end.

set(port_revision 2) # one more for each release that appends ports

variant(mono "Mono" 1 1)
variant(mono-to-stereo "Mono to Stereo" 1 2)
variant(stereo "Stereo" 2 2)
variant(matrix8 "Matrix 8" 8 8)
variant(matrix16 "Matrix 16" 16 16)
variant(matrix64 "Matrix 64" 64 64)
variant(binaural "Binaural" 16 2)

# The file that plays, or that a project names and is missing.
text(ir "Filter file" Path WRITABLE)
# A second file, which is blended with the first.
text(second "Second file" Path WRITABLE)
# The preset that plays instead of a file.
text(preset "Preset" String)
# Why the last change failed.
text(error "Error" String)
# The symbol of the parameter or the text that is behind that error, if one is.
text(culprit "Cause of the error" String)
# A line each: the file's format, choices made, and warnings after BF_WARNING_PREFIX.
text(notes "Notes" String)
# "CPU (AVX2)", or the OpenCL device's name.
text(device "Device" String)
text(reason "Why that device" String)
# Where each file really is, or last was: a host may give us a link in its project.
text(ir_location "Filter file's real path" String)
text(second_location "Second file's real path" String)
# A file that is needed and not found.
text(missing "Missing file" String)
# A line each: the names in the left/right or true-stereo set that the first file belongs to.
text(set "Set of files" String)

group(mix "Mix" Input)
group(shape "Shape" Input IN_PRESETS)
group(tone "Tone" Input IN_PRESETS)
group(second "Second file" Input IN_PRESETS)
group(file "File" Input IN_PRESETS)
group(head "Head" Input)
group(engine "Engine" Input)
group(status "Status" Output)

message_ports()

parameters_through(enabled)
port(freewheel "Freewheel" MIX TOGGLE DESIGNATION freeWheeling HIDDEN)
parameters_through(buffer_frames)

port(latency "Latency" OUTPUT RANGE 0 262144 INTEGER UNIT frame DESIGNATION latency)
port(status "Status" OUTPUT GROUP status
  CHOICES 0 - "Ready" 1 - "Loading" 2 - "Playing, with a warning"
    3 - "Change failed: old filter kept" 4 - "No filter: wet is silent"
  ABOUT "The host's log gives the cause in words.")
port(load "Load" OUTPUT GROUP status RANGE 0 100 UNIT pc
  ABOUT "Of one core: the callback and the workers together.")
port(late "Late" OUTPUT HIDDEN GROUP status RANGE 0 1000000 INTEGER
  ABOUT "How often the audio thread had to wait for work.")
port(device "Device" OUTPUT HIDDEN GROUP status
  CHOICES 0 - "CPU" 1 - "GPU" 2 - "OpenCL, not a GPU")
port(device_share "Device share" OUTPUT HIDDEN GROUP status RANGE 0 100 UNIT pc
  ABOUT "Of the taps.")
port(round_trip "Round trip" OUTPUT HIDDEN GROUP status RANGE 0 1000 UNIT ms
  ABOUT "How long the device takes over its most urgent stage.")
port(slack "Slack" OUTPUT HIDDEN GROUP status RANGE 0 1000 UNIT ms
  ABOUT "How long it may take.")
port(failovers "Fail-overs" OUTPUT HIDDEN GROUP status RANGE 0 1000000 INTEGER
  ABOUT "Stages that the CPU took over from the device.")

audio_ports()

parameters_through(roll)

# For a host that applies a preset's ports and not its state. A new preset goes at the end.
set(numbered_presets none booth cathedral chamber church crossfeed crossover-2way crossover-3way
  hall plate room rumble studio telephone)
set(choices "")
foreach(name ${numbered_presets})
  list(FIND numbered_presets ${name} number)
  list(APPEND choices ${number} - ${name})
endforeach()
port(built_in "Built-in filter" MIX HIDDEN CHOICES ${choices}
  ABOUT "Plays until a file, a preset or a state is chosen in any other way.")

# Any that the core gains.
parameters_through("")

port(ir_gain "Gain" EDITOR RANGE -240 40 DEFAULT -240 POINTS -240 "Auto" UNIT db
  ABOUT "Stays with this file. Auto lowers one that is over 6 dB too loud.")
port(second_gain "Second gain" EDITOR RANGE -240 40 DEFAULT -240 POINTS -240 "Auto" UNIT db
  ABOUT "Stays with this file. Auto makes it as loud as the first.")
port(mix "Mix" EDITOR RANGE 0 100 DEFAULT 100 UNIT pc
  ABOUT "From Dry alone to Wet alone, at the level that the two have together.")
