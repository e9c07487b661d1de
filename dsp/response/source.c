#include "dsp/response/source.h"

BfStatus bf_source_read(BfLoader* loader, BfSound* sound)
{
    BfFile file;
    BfStatus status = bf_file_open(sound->path, &file, loader->error);
    if (!status) {
        bool recognised = false;
        status = bf_sound_read_sndfile(loader, &file, sound, &recognised);
        bf_file_close(&file);
    }
    return bf_loader_blame(loader, status ? status : bf_sound_finish(loader, sound), sound->path);
}
