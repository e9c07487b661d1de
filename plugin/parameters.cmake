# The plugins, their parameters and their texts. The Turtle, the tables of parameters.h, the keys
# of the state and the editor's ranges and choices all come from here: table.cmake explains a row.
#
# Saved projects depend on every symbol, index, default and meaning. A port's index is its place in
# this file, so new rows go at the end, and their defaults must leave the sound as it was.

set(port_revision 1) # one more for each release that appends ports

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
# The last file that was inspected: see protocol.h.
text(inspect "Inspected file" String)

group(mix "Mix" Input IN_PRESETS)
group(shape "Shape" Input IN_PRESETS)
group(tone "Tone" Input IN_PRESETS)
group(second "Second file" Input IN_PRESETS)
group(file "File" Input IN_PRESETS)
group(head "Head" Input)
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

parameter(predelay "Pre-delay" LIVE GROUP shape RANGE 0 1000 DEFAULT 0 UNIT ms
  ABOUT "Delays the wet signal alone.")
parameter(start "Start" MOVING GROUP shape RANGE 0 10000 DEFAULT 0 UNIT ms
  ABOUT "Cuts this much from the front of the filter.")
parameter(length "Length" MOVING GROUP shape RANGE 0 60000 DEFAULT 0 UNIT ms POINTS 0 "All"
  ABOUT "Keeps this much of the filter and fades its end; 0 keeps all.")
parameter(lowcut "Low cut" LIVE GROUP shape RANGE 10 20000 DEFAULT 10 UNIT hz LOGARITHMIC
  POINTS 10 "Off" ABOUT "The -6 dB point; off at the minimum.")
parameter(highcut "High cut" LIVE GROUP shape RANGE 20 24000 DEFAULT 24000 UNIT hz LOGARITHMIC
  POINTS 24000 "Off" ABOUT "The -6 dB point; off at the maximum.")
parameter(phase "Phase" SHAPING GROUP shape DEFAULT 0 CHOICES 0 "Minimum" 1 "Linear"
  ABOUT "Of the cuts. Linear phase adds latency.")
parameter(normalize "Normalize" MOVING GROUP shape TOGGLE DEFAULT 0
  ABOUT "Scales the filter to unit energy.")

parameter(layout "Layout" READING GROUP file DEFAULT 0
  CHOICES 0 "Auto" 1 "Parallel" 2 "Split" 3 "True stereo" 4 "HeSuVi" 5 "Packed" 6 "Binaural"
    7 "Drivers" 8 "B-format" 9 "One list" 10 "Rows" 11 "Circle"
  ABOUT "How the file's channels are routed.")
parameter(filter_latency "Filter latency" SHAPING GROUP file RANGE -1 131072 INTEGER DEFAULT 0
  UNIT frame POINTS -1 "At the peak"
  ABOUT "The file's own delay, to report as latency; -1 takes its peak.")
parameter(raw_format "Raw format" READING GROUP file DEFAULT 0
  CHOICES 0 "Auto" 1 "32-bit float" 2 "64-bit float" 3 "16-bit integer" 4 "24-bit integer"
    5 "32-bit integer" 6 "24 bits in 4 bytes" 7 "EQ curve"
  ABOUT "For a little-endian file with no header, or a table of frequencies and levels.")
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

parameter(match "Match" MOVING GROUP shape TOGGLE DEFAULT 0
  ABOUT "Makes the filtered sound as loud as the input. It wins over Normalize.")

parameter(slope "Slope" LIVE GROUP tone DEFAULT 120
  CHOICES 6 "6 dB/oct" 12 "12 dB/oct" 24 "24 dB/oct" 48 "48 dB/oct" 120 "120 dB/oct"
  ABOUT "Of the minimum-phase cuts.")
parameter(low_shelf "Low shelf" LIVE GROUP tone RANGE -24 24 DEFAULT 0 UNIT db
  ABOUT "Raises or lowers the bass of the filtered signal.")
parameter(low_shelf_hz "Low shelf at" LIVE GROUP tone RANGE 20 2000 DEFAULT 200 UNIT hz LOGARITHMIC
  ABOUT "Where the low shelf has half of its gain.")
parameter(high_shelf "High shelf" LIVE GROUP tone RANGE -24 24 DEFAULT 0 UNIT db
  ABOUT "Raises or lowers the treble of the filtered signal.")
parameter(high_shelf_hz "High shelf at" LIVE GROUP tone RANGE 500 20000 DEFAULT 4000 UNIT hz
  LOGARITHMIC ABOUT "Where the high shelf has half of its gain.")
parameter(width "Width" LIVE GROUP tone RANGE 0 200 DEFAULT 100 UNIT pc POINTS 0 "Mono"
  ONLY mono-to-stereo stereo ABOUT "The stereo width of the filtered signal.")

parameter(decay "Decay" MOVING GROUP shape RANGE 10 200 DEFAULT 100 UNIT pc
  ABOUT "Makes a reverb's decay time shorter or longer.")
parameter(high_decay "High decay" MOVING GROUP shape RANGE 10 200 DEFAULT 100 UNIT pc
  ABOUT "The decay time from 4 kHz up, against that of the lows.")
parameter(stretch "Stretch" MOVING GROUP shape RANGE 50 200 DEFAULT 100 UNIT pc
  ABOUT "Plays the filter slower or faster, like tape: longer is bigger and darker.")
parameter(fade_in "Fade-in" MOVING GROUP shape RANGE 0 1000 DEFAULT 0 UNIT ms
  ABOUT "Softens the start of the filter.")
parameter(reverse "Reverse" MOVING GROUP shape TOGGLE DEFAULT 0
  ABOUT "Plays the filter backwards.")
parameter(trim_onset "Trim to onset" MOVING GROUP shape TOGGLE DEFAULT 0
  ABOUT "Drops the silence before the filter's first sound.")
parameter(minimum_phase "Minimum phase" SHAPING GROUP shape TOGGLE DEFAULT 0
  ABOUT "Keeps the filter's tone, with the least delay.")

parameter(whole_set "Whole set" READING GROUP file TOGGLE DEFAULT 0 ONLY mono-to-stereo stereo
  ABOUT "Loads the other files of a left/right or true-stereo set too, found by their names.")
parameter(sum_inputs "Sum inputs" MOVING GROUP file TOGGLE DEFAULT 0 ONLY stereo
  ABOUT "Feeds the filter with the mean of both inputs.")

parameter(blend "Blend" MOVING GROUP second RANGE 0 100 DEFAULT 50 UNIT pc
  ABOUT "From the first file alone to the second alone.")
parameter(pan "Pan" MOVING GROUP second RANGE -100 100 DEFAULT 0 UNIT pc POINTS 0 "Center"
  ONLY mono-to-stereo stereo ABOUT "Of the first file, from left to right.")
parameter(second_pan "Second pan" MOVING GROUP second RANGE -100 100 DEFAULT 0 UNIT pc
  POINTS 0 "Center" ONLY mono-to-stereo stereo ABOUT "Of the second file, from left to right.")
parameter(second_invert "Invert second" MOVING GROUP second TOGGLE DEFAULT 0
  ABOUT "Turns the second file's polarity over.")
parameter(second_delay "Second delay" MOVING GROUP second RANGE -20 20 DEFAULT 0 UNIT ms
  ABOUT "Delays the second file, or below 0 the first.")
parameter(align "Align" MOVING GROUP second TOGGLE DEFAULT 0
  ABOUT "Finds the delay and the polarity at which the two files agree best.")

parameter(speakers "Speakers" READING GROUP head DEFAULT 7 ONLY binaural
  CHOICES 0 "Stereo" 1 "Quad" 2 "5.1" 3 "7.1" 4 "5.1.2" 5 "5.1.4" 6 "7.1.2" 7 "7.1.4"
    8 "Ambisonics 1" 9 "Ambisonics 2" 10 "Ambisonics 3"
  ABOUT "What the first inputs are; the rest are not heard.")
parameter(yaw "Yaw" MIX GROUP head RANGE -180 180 DEFAULT 0 UNIT degree ONLY binaural
  ABOUT "Turns the head to the left.")
parameter(pitch "Pitch" MIX GROUP head RANGE -90 90 DEFAULT 0 UNIT degree ONLY binaural
  ABOUT "Looks up.")
parameter(roll "Roll" MIX GROUP head RANGE -180 180 DEFAULT 0 UNIT degree ONLY binaural
  ABOUT "Puts the right ear down.")
