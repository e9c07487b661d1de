#include "dsp/load/brutefir/modules.h"

#include <string.h>

// The commands that only wait or print.
#define IDLE_COMMANDS "sleep help lf lc li lo lm ppk rpk upk tp rti"

static void check_script(BfBruteReader* reader)
{
    for (const char* at = bf_brute_string(reader); *(at += strspn(at, "; \t\r\n"));) {
        const BfSpan command = {at, at + strcspn(at, "; \t\r\n")};
        if (!bf_span_is_among(command, IDLE_COMMANDS)) {
            bf_brute_refuse(reader,
                            "the cli module's script runs '%.*s', which can change the sound; "
                            "write its result into the config, and remove the script",
                            bf_span_shown(command), command.begin);
        }
        at += strcspn(at, ";\n");
    }
    bf_brute_expect(reader, ';');
}

static void check_cli(BfBruteReader* reader)
{
    static const char* const keys[] = {"script", "port echo line_speed", NULL};
    BfBruteToken script = {0};
    bf_brute_fields(reader, "the cli module", keys, &script);
    const BfBruteToken after = reader->next;
    if (bf_brute_seek(reader, script)) {
        check_script(reader);
    }
    bf_brute_seek(reader, after);
    bf_note(
        reader->loader,
        "BruteFIR's cli module is passed over, so gains and coeffs stay as the config sets them");
}

static void check_flat(BfBruteReader* reader, BfBruteToken place, const char* what)
{
    for (bool has_more = bf_brute_seek(reader, place); has_more;
         has_more = bf_brute_has_more(reader)) {
        const double hz = bf_brute_number(reader);
        bf_brute_expect(reader, '/');
        if (bf_brute_number(reader) != 0) {
            bf_brute_refuse(reader,
                            "the run-time EQ sets a %s at %g Hz, and only a flat one is read; have "
                            "BruteFIR save it with debug_dump_filter, and make that file the coeff",
                            what, hz);
        }
    }
}

static void check_equalizer(BfBruteOutline* outline, bool* is_equalizer)
{
    static const char* const keys[] = {"coeff", "magnitude", "phase", "bands", NULL};
    BfBruteReader* reader = &outline->reader;
    BfBruteToken values[3] = {0};
    bf_brute_fields(reader, "an equalizer", keys, values);
    bf_brute_expect(reader, ';');
    const BfBruteToken after = reader->next;
    for (bool has_more = bf_brute_seek(reader, values[0]); has_more;
         has_more = bf_brute_has_more(reader)) {
        is_equalizer[bf_brute_reference(outline, BF_BRUTE_COEFF)] = true;
    }
    check_flat(reader, values[1], keys[1]);
    check_flat(reader, values[2], keys[2]);
    bf_brute_seek(reader, after);
}

static void check_eq(BfBruteOutline* outline, bool* is_equalizer)
{
    static const char* const keys[] = {"debug_dump_filter", NULL};
    BfBruteReader* reader = &outline->reader;
    BfBruteToken unused = {0};
    bf_brute_expect(reader, '{');
    while (reader->status == BF_OK && !bf_brute_accept(reader, '}')) {
        if (reader->next.kind == '{') {
            check_equalizer(outline, is_equalizer);
        } else {
            bf_brute_field(reader, "the eq module", keys, &unused);
        }
    }
}

// Under full scale, the limit keeps from a driver what the card could give it. From there up the
// card clips first, and the limit is a fuse against a filter that is far too loud. binfold measures
// that before it plays, and live it lowers such a filter.
static void check_safety_limit(BfBruteReader* reader, BfBruteToken place)
{
    const double db = bf_brute_number_at(reader, place, 0);
    if (db < 0) {
        bf_brute_refuse(reader,
                        "safety_limit stops BruteFIR at %g dBFS, and may be protecting a driver; "
                        "remove it, and set binfold's ceiling to that level",
                        db);
    } else if (place.line) {
        bf_note(
            reader->loader,
            "safety_limit is passed over, since %g dB is not under full scale; binfold does not "
            "stop there, but has a ceiling that you can set",
            db);
    }
}

BfStatus bf_brute_check_modules(BfBruteOutline* outline, bool* is_equalizer)
{
    BfBruteReader* reader = &outline->reader;
    for (bool has_more = bf_brute_seek(reader, outline->settings[BF_BRUTE_LOGIC]); has_more;
         has_more = bf_brute_has_more(reader)) {
        const char* name = bf_brute_string(reader);
        if (strcmp(name, "cli") == 0) {
            check_cli(reader);
        } else if (strcmp(name, "eq") == 0) {
            check_eq(outline, is_equalizer);
        } else {
            bf_brute_refuse(reader,
                            "the logic module \"%.100s\" can change the sound, and binfold knows "
                            "only cli and eq; remove it if it does not",
                            name);
        }
    }
    check_safety_limit(reader, outline->settings[BF_BRUTE_SAFETY_LIMIT]);
    const BfBruteToken powersave = outline->settings[BF_BRUTE_POWERSAVE];
    if (powersave.kind == BF_BRUTE_NUMBER && bf_brute_number_at(reader, powersave, 0) < 0) {
        bf_note(reader->loader, "powersave is passed over, so the faintest input is filtered too");
    }
    return reader->status;
}
