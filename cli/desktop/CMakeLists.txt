pkg_check_modules(PIPEWIRE IMPORTED_TARGET GLOBAL libpipewire-0.3>=0.3.65)
if(NOT PIPEWIRE_FOUND)
  message(STATUS "binfold-desktop needs PipeWire, and is not built")
  return()
endif()

# Its macros use GNU extensions, which clang lays at our door.
target_compile_options(PkgConfig::PIPEWIRE INTERFACE
  $<$<C_COMPILER_ID:Clang>:-Wno-gnu-statement-expression -Wno-gnu-empty-initializer>)

add_executable(binfold-desktop
  delay.c fence.c graph.c main.c off.c on.c player.c service.c setups.c sinks.c status.c system.c
  trial.c wiring.c)
target_link_libraries(binfold-desktop PRIVATE binfold_live PkgConfig::PIPEWIRE)
