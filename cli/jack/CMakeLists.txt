pkg_check_modules(JACK REQUIRED IMPORTED_TARGET jack)
pkg_check_modules(LIBLO REQUIRED IMPORTED_TARGET GLOBAL liblo)

# A live client without its driver, which the desktop's service runs too.
add_library(binfold_live STATIC
  address.c answer.c client.c console.c control.c desk.c gate.c guard.c lines.c loop.c memory.c
  osc.c outlet.c parse.c peer.c runner.c session.c settings.c slots.c source.c spares.c)
target_link_libraries(binfold_live PUBLIC binfold_cli PRIVATE PkgConfig::LIBLO)

target_sources(binfold PRIVATE ctl.c jack.c links.c opening.c server.c)
target_link_libraries(binfold PRIVATE binfold_live PkgConfig::JACK)
