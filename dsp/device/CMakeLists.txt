target_sources(binfold_dsp PRIVATE
  backend.c helper.c pick.c protocol.c reasons.c remote.c supervisor.c)
