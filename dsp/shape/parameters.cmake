# Every parameter. The library's table, the options with their help, manual and completion, and the
# plugins' ports all come from here. table.cmake explains a row.
#
# Scripts and saved projects depend on every name, default and meaning, and on the order of the
# ports. So a new row goes at the end, and its default must leave the sound as it was.

parameter(enabled "Enabled" MIX TOGGLE DEFAULT 1 DESIGNATION enabled
  ABOUT "Off passes the input, delayed by the latency.")
parameter(wet "Wet" MIX RANGE -200 200 UNIT db SPECIAL off -INFINITY
  SECTION mix GROUP mix PORT_RANGE -80 24 PORT_SPECIAL -80 "Off"
  ABOUT "Level of the filtered signal.")
parameter(dry "Dry" MIX RANGE -200 200 DEFAULT -INFINITY UNIT db SPECIAL off -INFINITY
  SECTION mix GROUP mix PORT_RANGE -80 24 PORT_SPECIAL -80 "Off"
  ABOUT "Level of the input, aligned to the latency.")

set(most_ms 2097152) # of the longest filter at the lowest rate
parameter(predelay "Pre-delay" LIVE RANGE 0 ${most_ms} UNIT ms
  SECTION shaping GROUP shape PORT_RANGE 0 1000 ABOUT "Delays the wet signal alone.")
parameter(start "Start" MOVING RANGE 0 ${most_ms} UNIT ms OPTION trim-start
  SECTION shaping GROUP shape PORT_RANGE 0 10000 PORT_FLOOR 0.005 POINTS 0 "Off"
  ABOUT "Cuts this much from the front of the filter.")
parameter(length "Length" MOVING RANGE 0.001 ${most_ms} DEFAULT INFINITY UNIT ms
  SPECIAL all INFINITY SECTION shaping GROUP shape PORT_RANGE 0 60000 PORT_SPECIAL 0 "All"
  PORT_FLOOR 0.04 PORT_TOP 64000
  ABOUT "Keeps this much of the filter, and fades the last tenth of that.")
parameter(lowcut "Low cut" LIVE RANGE 1 384000 UNIT hz SPECIAL off 0
  SECTION cut GROUP shape PORT_RANGE 10 20000 PORT_SPECIAL 10 "Off" LOGARITHMIC
  ABOUT "Removes what is below this frequency, where it is 6 dB down.")
parameter(highcut "High cut" LIVE RANGE 1 384000 DEFAULT INFINITY UNIT hz SPECIAL off INFINITY
  SECTION cut GROUP shape PORT_RANGE 20 24000 PORT_SPECIAL 24000 "Off" LOGARITHMIC
  ABOUT "Removes what is above this frequency, where it is 6 dB down.")
parameter(phase "Phase" SHAPING CHOICES 0 minimum "Minimum" 1 linear "Linear"
  SECTION tone GROUP shape ABOUT "The phase of the cuts, of which linear adds latency.")
parameter(normalize "Normalize" MOVING TOGGLE SECTION shaping GROUP shape
  ABOUT "Scales the filter to unit energy, with one gain for all paths.")

parameter(layout "Layout" READING
  CHOICES 0 auto "Auto" 1 parallel "Parallel" 2 split "Split" 3 true-stereo "True stereo"
    4 hesuvi "HeSuVi" 5 packed "Packed" 6 binaural "Binaural" 7 drivers "Drivers"
    8 b-format "B-format" 9 list "One list" 10 rows "Rows" 11 circle "Circle"
    12 surround "Surround" 13 pairs "Pairs"
  WITH packed_inputs SECTION reading GROUP file ABOUT "How the file's channels are routed."
  MORE "packed:N is for N inputs; of a text, list reads one filter and rows one in each row")
parameter(filter_latency "Filter latency" SHAPING RANGE 0 16777216 INTEGER UNIT frame
  SPECIAL peak -1 SECTION shaping VALUE "FRAMES|peak"
  GROUP file PORT_RANGE -1 131072 PORT_SPECIAL -1 "At the peak"
  ABOUT "Counts this much of the file's own delay as latency.")
parameter(raw_format "Raw format" READING OPTION ir-format
  CHOICES 0 auto "Auto" 1 f32le "32-bit float" 2 f64le "64-bit float" 3 s16le "16-bit integer"
    4 s24le "24-bit integer" 5 s32le "32-bit integer" 6 s24le4 "24 bits in 4 bytes"
    7 curve "EQ curve"
  SECTION reading GROUP file
  ABOUT "For a little-endian file with no header, or a table of frequencies and levels.")
parameter(file_rate "File rate" READING RANGE 1 768000 INTEGER UNIT hz SPECIAL auto 0
  OPTION ir-rate SECTION reading GROUP file PORT_RANGE 0 768000 PORT_SPECIAL 0 "The host's"
  ABOUT "The sample rate of a text or raw file that does not give its own.")

parameter(backend "Back end" ENGINE CHOICES 0 auto "Auto" 1 cpu "CPU" 2 opencl "OpenCL"
  SECTION engine GROUP engine ABOUT "Auto uses a GPU only where that repays it."
  MORE "opencl takes any OpenCL device: with none, a render fails and jack plays on the CPU")
parameter(buffered "Buffered" ENGINE TOGGLE GROUP engine
  ABOUT "Allows latency, to save CPU or to put the whole filter on the GPU.")
parameter(buffer_frames "Buffer" ENGINE DEFAULT 4096 UNIT frame GROUP engine
  CHOICES 64 64 64  128 128 128  256 256 256  512 512 512  1024 1024 1024  2048 2048 2048
    4096 4096 4096  8192 8192 8192  16384 16384 16384  32768 32768 32768
  ABOUT "The latency that Buffered adds.")

parameter(match "Match" MOVING TOGGLE SECTION sound GROUP shape
  ABOUT "Makes the filtered sound as loud as the input, in place of any normalizing.")
parameter(slope "Slope" LIVE DEFAULT 120 SECTION tone GROUP tone
  CHOICES 6 6 "6 dB/oct" 12 12 "12 dB/oct" 24 24 "24 dB/oct" 48 48 "48 dB/oct" 120 120 "120 dB/oct"
  ABOUT "The slope of minimum-phase cuts, in dB per octave.")
parameter(low_shelf "Low shelf" LIVE RANGE -24 24 UNIT db WITH low_shelf_hz
  SECTION tone VALUE "DB[:HZ]" GROUP tone ABOUT "Raises or lowers the bass by up to 24 dB."
  MORE "half of that is reached at HZ, 200 by default")
parameter(low_shelf_hz "Low shelf at" LIVE RANGE 10 376320 DEFAULT 200 UNIT hz
  GROUP tone PORT_RANGE 20 2000 LOGARITHMIC ABOUT "Where the low shelf has half of its gain.")
parameter(high_shelf "High shelf" LIVE RANGE -24 24 UNIT db WITH high_shelf_hz
  SECTION tone VALUE "DB[:HZ]" GROUP tone ABOUT "Raises or lowers the treble by up to 24 dB."
  MORE "half of that is reached at HZ, 4000 by default")
parameter(high_shelf_hz "High shelf at" LIVE RANGE 10 376320 DEFAULT 4000 UNIT hz
  GROUP tone PORT_RANGE 500 20000 LOGARITHMIC ABOUT "Where the high shelf has half of its gain.")
parameter(width "Width" LIVE RANGE 0 200 DEFAULT 100 UNIT pc SECTION tone
  GROUP tone POINTS 0 "Mono" ONLY mono-to-stereo stereo
  ABOUT "The stereo width of the filtered signal.")

parameter(decay "Decay" MOVING RANGE 10 200 DEFAULT 100 UNIT pc SECTION sound GROUP shape
  ABOUT "Makes a reverb's decay time shorter or longer.")
parameter(high_decay "High decay" MOVING RANGE 10 200 DEFAULT 100 UNIT pc SECTION sound GROUP shape
  ABOUT "The decay time from 4 kHz up, against that of the lows.")
parameter(stretch "Stretch" MOVING RANGE 50 200 DEFAULT 100 UNIT pc SECTION sound GROUP shape
  ABOUT "Plays the filter slower or faster, like tape: longer is bigger and darker.")
parameter(fade_in "Fade-in" MOVING RANGE 0 ${most_ms} UNIT ms
  SECTION sound GROUP shape PORT_RANGE 0 1000 ABOUT "Softens the start of the filter.")
parameter(reverse "Reverse" MOVING TOGGLE SECTION sound GROUP shape
  ABOUT "Plays the filter backwards.")
parameter(trim_onset "Trim to onset" MOVING TOGGLE SECTION sound GROUP shape
  ABOUT "Drops the silence before the filter's first sound.")
parameter(minimum_phase "Minimum phase" SHAPING TOGGLE SECTION sound GROUP shape
  ABOUT "Keeps the filter's tone, with the least delay.")

parameter(whole_set "Whole set" READING TOGGLE SECTION reading GROUP file ONLY mono-to-stereo stereo
  ABOUT "Loads the other files of a left/right or true-stereo set too, found by their names.")
parameter(sum_inputs "Sum inputs" MOVING TOGGLE SECTION sound GROUP file ONLY stereo
  ABOUT "Feeds the filter with the mean of the inputs.")

parameter(blend "Blend" MOVING RANGE 0 100 DEFAULT 50 UNIT pc SECTION second GROUP second
  ABOUT "From the first file alone to the second alone.")
parameter(pan "Pan" MOVING RANGE -100 100 UNIT pc SECTION sound
  GROUP second POINTS 0 "Center" ONLY mono-to-stereo stereo
  ABOUT "Moves the first file from left to right.")
parameter(second_pan "Second pan" MOVING RANGE -100 100 UNIT pc SECTION second
  GROUP second POINTS 0 "Center" ONLY mono-to-stereo stereo
  ABOUT "Moves the second file from left to right.")
parameter(second_invert "Invert second" MOVING TOGGLE SECTION second GROUP second
  ABOUT "Turns the second file's polarity over.")
parameter(second_delay "Second delay" MOVING RANGE -20 20 UNIT ms SECTION second GROUP second
  ABOUT "Delays the second file by up to 20 ms, or below 0 the first.")
parameter(align "Align" MOVING TOGGLE SECTION second GROUP second
  ABOUT "Finds the delay and the polarity at which the two files agree best.")

parameter(speakers "Speakers" READING DEFAULT -1 PORT_DEFAULT 7
  CHOICES -1 auto - 0 stereo "Stereo" 1 quad "Quad" 2 5.1 "5.1" 3 7.1 "7.1" 4 5.1.2 "5.1.2"
    5 5.1.4 "5.1.4" 6 7.1.2 "7.1.2" 7 7.1.4 "7.1.4" 8 ambix1 "Ambisonics 1"
    9 ambix2 "Ambisonics 2" 10 ambix3 "Ambisonics 3" 11 ambix1-n3d "Ambisonics 1, N3D"
    12 ambix2-n3d "Ambisonics 2, N3D" 13 ambix3-n3d "Ambisonics 3, N3D"
    14 ambix - 15 ambix-n3d - 16 mono - 17 2.1 - 18 3.0 - 19 5.0 -
  SECTION head VALUE "NAME|AZ[:EL],..." GROUP head ONLY binaural ABOUT "What the inputs are."
  MORE "a list gives each one's degrees to the left and up, or lfe; auto asks the audio's channels")
parameter(yaw "Yaw" MIX RANGE -360 360 UNIT degree SECTION head
  GROUP head PORT_RANGE -180 180 ONLY binaural ABOUT "Turns the head to the left.")
parameter(pitch "Pitch" MIX RANGE -360 360 UNIT degree SECTION head
  GROUP head PORT_RANGE -90 90 ONLY binaural ABOUT "Looks up.")
parameter(roll "Roll" MIX RANGE -360 360 UNIT degree SECTION head
  GROUP head PORT_RANGE -180 180 ONLY binaural ABOUT "Puts the right ear down.")

parameter(packed_inputs "Packed inputs" READING RANGE 1 256 INTEGER SPECIAL auto 0 NO_PORT
  ABOUT "How many inputs the packed layout is for.")
parameter(threads "Threads" ENGINE RANGE 1 64 INTEGER SPECIAL auto 0 SECTION engine NO_PORT
  ABOUT "The most threads that compute, by default one for each core."
  MORE "live, they are beside the audio thread, and 1 means none")
parameter(latency "Latency" ENGINE RANGE 0 1048576 INTEGER SECTION engine NO_PORT
  ABOUT "Frames of delay that a live plan may take, to save work.")
parameter(ceiling "Ceiling" MIX RANGE -120 24 DEFAULT -INFINITY UNIT db SPECIAL off -INFINITY
  SECTION ceiling VALUE DBFS NO_PORT ABOUT "No sample above this leaves: a limiter holds it down.")
parameter(headroom "Headroom" MOVING TOGGLE SECTION headroom NO_PORT
  ABOUT "Lowers the filter until no tone comes out louder than it went in.")

parameter(ir_gain "Gain" MOVING OF_FILE RANGE -800 800 UNIT db SPECIAL auto BINFOLD_AUTO_GAIN
  SECTION reading VALUE "DB|auto" NO_PORT ABOUT "The gain of the file, or of the whole series."
  MORE "auto lowers one that is over 6 dB too loud, and is the default in jack")
parameter(second_gain "Second gain" MOVING OF_FILE RANGE -800 800 UNIT db
  SPECIAL auto BINFOLD_AUTO_GAIN SECTION second VALUE "DB|auto" NO_PORT
  ABOUT "The gain of the second file."
  MORE "auto makes it as loud as the first, and is the default in jack")
