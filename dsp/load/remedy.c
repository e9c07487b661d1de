#include "dsp/load/remedy.h"

static const struct {
    BinfoldParam param;
    const char* by_options;
    const char* by_controls;
} remedies[] = {
    [BF_REMEDY_RAW_FORMAT] =
        {BINFOLD_PARAM_RAW_FORMAT,
         "name the format with --ir-format f32le, f64le, s16le, s24le, s24le4 or s32le",
         "set Raw format, then choose the file again"},
    [BF_REMEDY_FILE_RATE] = {BINFOLD_PARAM_FILE_RATE, "--ir-rate sets another",
                             "File rate sets another"},
    [BF_REMEDY_LAYOUT] = {BINFOLD_PARAM_LAYOUT, "--layout chooses one", "Layout chooses one"},
    [BF_REMEDY_LEVEL] = {BINFOLD_PARAM_MATCH, "--match scales it down",
                         "Match, or a gain of Auto, scales the filter down"},
    [BF_REMEDY_PRESET] = {BINFOLD_PARAM_NONE, "`binfold presets` lists them",
                          "choose one from the list of presets"},
    [BF_REMEDY_CURVE] = {BINFOLD_PARAM_RAW_FORMAT, "--ir-format curve uses it as an EQ curve",
                         "set Raw format to \"EQ curve\" to use it as one"},
    [BF_REMEDY_LIST] = {BINFOLD_PARAM_LAYOUT, "--layout list reads all values as one filter",
                        "Layout \"One list\" reads all values as one filter"},
    [BF_REMEDY_ROWS] = {BINFOLD_PARAM_LAYOUT, "--layout rows reads each row or block as a channel",
                        "Layout \"Rows\" reads each row or block as a channel"},
    [BF_REMEDY_ROWS_OR_LIST] =
        {BINFOLD_PARAM_LAYOUT,
         "--layout rows reads each row or block as a channel, and list all as one filter",
         "Layout \"Rows\" reads each row or block as a channel, and \"One list\" all as one "
         "filter"},
    [BF_REMEDY_TEXT_LAYOUT] =
        {BINFOLD_PARAM_LAYOUT,
         "--layout rows reads each row or block as a channel, list all as one "
         "filter, and any other layout each column",
         "Layout \"Rows\" reads each row or block as a channel, \"One list\" all "
         "as one filter, and any other each column"},
    [BF_REMEDY_SPEAKERS] = {BINFOLD_PARAM_SPEAKERS,
                            "--speakers says where they stand, or that they are ambix",
                            "binfold Binaural has Speakers for that"},
    [BF_REMEDY_CIRCLE] = {BINFOLD_PARAM_LAYOUT,
                          "give a SOFA file, or --layout circle for a WAV of a circle", NULL},
};

void bf_add_remedy(BinfoldWording wording, BfRemedy remedy, BfError* error)
{
    const char* words = wording == BINFOLD_NAME_OPTIONS    ? remedies[remedy].by_options
                        : wording == BINFOLD_NAME_CONTROLS ? remedies[remedy].by_controls
                                                           : NULL;
    if (words) {
        bf_error_set(error, "%s; %s", error->message, words);
    }
    error->param = remedies[remedy].param;
}
