pkg_check_modules(JACK REQUIRED IMPORTED_TARGET jack)
pkg_check_modules(LIBLO REQUIRED IMPORTED_TARGET liblo)

target_sources(binfold PRIVATE
  act.c address.c answer.c callbacks.c client.c console.c control.c ctl.c desk.c head.c
  jack.c lines.c links.c loop.c osc.c outlet.c parse.c peer.c session.c slots.c source.c
  status.c watch.c worker.c)
target_link_libraries(binfold PRIVATE PkgConfig::JACK PkgConfig::LIBLO)
