target_sources(binfold_dsp PRIVATE
  channel.c helper.c keeper.c parcel.c pick.c process.c remote.c ring.c)
