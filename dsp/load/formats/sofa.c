// SOFA files, which are netCDF in HDF5.
#include "dsp/load/formats/formats.h"

static bool is_hdf5(const BfContent* content)
{
    return bf_span_begins(content->head, "\x89HDF\r\n\x1A\n");
}

static BfStatus refuse(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    (void)content, (void)sound;
    return BF_FAIL(loader->error, BF_BAD_FILE,
                   "this is a SOFA or other HDF5 file, which cannot be read; export the directions "
                   "that you want as a WAV");
}

const BfFormat bf_format_sofa = {is_hdf5, .read = refuse};
