pkg_check_modules(JACK REQUIRED IMPORTED_TARGET jack)
pkg_check_modules(LIBLO REQUIRED IMPORTED_TARGET liblo)

target_sources(binfold PRIVATE
  address.c answer.c client.c console.c control.c ctl.c desk.c gate.c jack.c lines.c links.c osc.c
  outlet.c parse.c peer.c runner.c session.c slots.c source.c)
target_link_libraries(binfold PRIVATE PkgConfig::JACK PkgConfig::LIBLO)
