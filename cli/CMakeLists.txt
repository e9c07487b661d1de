# What the commands share is a library, so that tests can link it.
add_library(binfold_cli STATIC groups.c head_options.c help.c json.c message.c options.c sound_options.c
  tone_options.c)
target_link_libraries(binfold_cli PUBLIC binfold_dsp)
add_subdirectory(audio)

add_executable(binfold main.c)
target_link_libraries(binfold PRIVATE binfold_cli)

# Each command has a folder, which adds its sources to `binfold`.
foreach(command render jack verify info presets devices bench)
  add_subdirectory(${command})
endforeach()
