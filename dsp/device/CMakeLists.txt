target_sources(binfold_dsp PRIVATE
  backend.c channel.c helper.c ledger.c pick.c process.c reasons.c remote.c ring.c supervisor.c upload.c watch.c)
