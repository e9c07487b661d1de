// Puts a sound file through a preset or an impulse response, with any parameters.
//
//     cc reverb.c -o reverb $(pkg-config --cflags --libs binfold sndfile)
//     ./reverb dry.wav wet.wav hall dry 0 decay 80
#include <binfold.h>
#include <sndfile.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static BinfoldError error;

static void need(bool is_fine, const char* what, const char* why)
{
    if (!is_fine) {
        fprintf(stderr, "reverb: %s: %s\n", what, why);
        exit(1);
    }
}

static void check(BinfoldStatus status, const char* what)
{
    need(status == BINFOLD_OK, what, error.message);
}

static BinfoldStatus read_frames(void* file, float* samples, size_t* frames, BinfoldError* failure)
{
    *frames = (size_t)sf_readf_float(file, samples, (sf_count_t)*frames);
    snprintf(failure->message, sizeof failure->message, "%s", sf_strerror(file));
    return sf_error(file) ? BINFOLD_BAD_FILE : BINFOLD_OK;
}

int main(int argc, char** argv)
{
    need(argc >= 4 && argc % 2 == 0, "usage", "reverb IN OUT PRESET|FILE [PARAMETER VALUE]...");
    need(access(argv[2], F_OK) != 0, argv[2], "it is there already");
    BinfoldValues values;
    binfold_default_values(&values);
    for (int a = 4; a < argc; a += 2) {
        check(binfold_param_parse(binfold_param_find(argv[a]), argv[a + 1], &values, &error),
              argv[a]);
    }
    SF_INFO format = {0};
    SNDFILE* in = sf_open(argv[1], SFM_READ, &format);
    need(in, argv[1], sf_strerror(NULL));

    // The filter is routed for the sound's channels, and resampled to its rate.
    const BinfoldStep step = {strchr(argv[3], '.') ? BINFOLD_STEP_FILE : BINFOLD_STEP_PRESET,
                              argv[3]};
    const BinfoldRequest request = {.size = sizeof request,
                                    .steps = &step,
                                    .step_count = 1,
                                    .values = &values,
                                    .rate = (uint32_t)format.samplerate,
                                    .inputs = (uint32_t)format.channels};
    BinfoldFilter* filter = NULL;
    check(binfold_filter_load(&request, &filter, &error), "loading");

    BinfoldConfig config = binfold_default_config();
    config.mode = BINFOLD_OFFLINE;
    config.rate = request.rate;
    config.inputs = request.inputs;
    config.outputs = binfold_filter_info(filter)->outputs;
    Binfold* convolver = NULL;
    check(binfold_new(&config, &convolver, &error), "starting");
    const BinfoldChange change = {
        .size = sizeof change, .source = BINFOLD_SOURCE_GIVEN, .filter = filter, .values = &values};
    check(binfold_put(convolver, &change, &error), "building");
    binfold_filter_unref(filter);

    format.channels = (int)config.outputs;
    format.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
    SNDFILE* out = sf_open(argv[2], SFM_WRITE, &format);
    need(out, argv[2], sf_strerror(NULL));
    const BinfoldPass pass = {
        .size = sizeof pass, .read = read_frames, .context = in, .mix = &values};
    BinfoldExtent extent;
    check(binfold_render_begin(convolver, &pass, &extent, &error), "rendering");
    for (BinfoldChunk chunk = {.frames = 1}; chunk.frames;) {
        check(binfold_render_next(convolver, &chunk, &error), "rendering");
        const sf_count_t frames = (sf_count_t)chunk.frames;
        need(sf_writef_float(out, chunk.samples, frames) == frames, argv[2], sf_strerror(out));
    }
    printf("rendered on %s\n", binfold_engine_info(convolver).device);
    binfold_free(convolver);
    sf_close(in);
    return sf_close(out) != 0;
}
