#include "cli/jack/memory.h"

#include "cli/records.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The fields of an output's line. The guard's limits follow, if it has one.
enum {
    SERVER,
    CLIENT,
    WIRE,
    OUTPUT, // the first number
    OUTPUTS,
    FEEDS_DRIVERS,
    OWN_TRIM,
    ALL_TRIM = OWN_TRIM + 4,
    LIMITS = ALL_TRIM + 4,
    END = LIMITS + BINFOLD_BAND_POINTS,
};

static BfUserPath memory_path(void)
{
    return bf_user_path(BF_USER_STATE, "binfold/outputs");
}

static double number_at(CliArguments row, size_t field)
{
    char* end = NULL;
    const double number = strtod(row.words[field], &end);
    return end == row.words[field] || *end ? NAN : number;
}

static bool is_whole(CliArguments row)
{
    bool is = row.count == LIMITS || row.count == END;
    for (size_t f = OUTPUT; is && f < row.count; ++f) {
        is = !isnan(number_at(row, f));
    }
    return is;
}

static bool is_of(CliArguments row, const CliJackOwner* owner, uint32_t output, uint32_t outputs)
{
    const char* wire = owner->wires[output];
    if (!is_whole(row) || strcmp(row.words[SERVER], owner->server) != 0) {
        return false;
    }
    return wire && *row.words[WIRE]
               ? strcmp(row.words[WIRE], wire) == 0
               : strcmp(row.words[CLIENT], owner->client) == 0 &&
                     number_at(row, OUTPUT) == output + 1 && number_at(row, OUTPUTS) == outputs;
}

static CliJackTrim trim_at(CliArguments row, size_t field)
{
    return (CliJackTrim){number_at(row, field), number_at(row, field + 1) > 0,
                         number_at(row, field + 2) > 0, number_at(row, field + 3)};
}

static CliJackGuard guard_in(CliArguments row)
{
    CliJackGuard guard = {.is_set = row.count == END};
    for (size_t p = 0; guard.is_set && p < BINFOLD_BAND_POINTS; ++p) {
        guard.most_db[p] = (float)number_at(row, LIMITS + p);
    }
    return guard;
}

static BfStatus check_row(const CliRecords* records, size_t row, BfError* error)
{
    return is_whole(records->rows[row])
               ? BF_OK
               : BF_FAIL(error, BF_BAD_FILE,
                         "%s: line %zu is damaged, and may have guarded a driver; check your "
                         "filter, and run `binfold ctl forget`",
                         memory_path().text, row + 1);
}

// A client of another size that shares a woofer's port has no use for the woofer's trim.
static void take(CliJackDesk* desk, uint32_t output, CliArguments row)
{
    if (row.count == END || number_at(row, OUTPUTS) == desk->outputs) {
        desk->knobs.trims[output] = trim_at(row, OWN_TRIM);
        desk->knobs.all = trim_at(row, ALL_TRIM);
        desk->knobs.is_muted_with_all[output] = desk->knobs.all.is_muted;
    }
    if (row.count == END) {
        desk->guards[output] = guard_in(row);
        desk->feeds_drivers = true;
        snprintf(desk->keeper, sizeof desk->keeper, "%s", row.words[CLIENT]);
    }
}

BfStatus cli_jack_recall(CliJackDesk* desk, const CliJackOwner* owner, bool is_full_range,
                         BfError* error)
{
    const BfUserPath path = memory_path();
    CliRecords records = {0};
    BfStatus status = cli_records_read(path.text, &records, error);
    snprintf(desk->keeper, sizeof desk->keeper, "%s", owner->client);
    for (size_t r = 0; status == BF_OK && r < records.count; ++r) {
        status = check_row(&records, r, error);
        for (uint32_t o = 0; o < desk->outputs; ++o) {
            if (is_of(records.rows[r], owner, o, desk->outputs)) {
                take(desk, o, records.rows[r]);
            }
        }
    }
    if (is_full_range) {
        memset(desk->guards, 0, sizeof desk->guards);
        desk->feeds_drivers = false;
    }
    cli_records_free(&records);
    return status;
}

typedef struct {
    const CliJackDesk* desk; // null drops all of the owner's client
    const CliJackOwner* owner;
} Change;

static bool is_replaced(const Change* change, CliArguments row)
{
    const bool forgets = !change->desk || change->desk->is_forgotten;
    bool is = forgets && (!is_whole(row) || strcmp(row.words[CLIENT], change->owner->client) == 0);
    for (uint32_t o = 0; change->desk && o < change->desk->outputs; ++o) {
        is |= is_of(row, change->owner, o, change->desk->outputs);
    }
    return is;
}

static void write_trim(FILE* draft, CliJackTrim trim)
{
    fprintf(draft, "\t%.17g\t%d\t%d\t%.17g", trim.gain_db, trim.is_muted, trim.is_inverted,
            trim.delay_ms);
}

static void write_output(FILE* draft, const Change* change, uint32_t output)
{
    const CliJackDesk* desk = change->desk;
    const char* wire = change->owner->wires[output];
    cli_write_field(draft, change->owner->server, true);
    cli_write_field(draft, change->owner->client, false);
    cli_write_field(draft, wire ? wire : "", false);
    fprintf(draft, "\t%u\t%u\t%d", output + 1, desk->outputs, desk->feeds_drivers);
    CliJackTrim all = desk->knobs.all;
    all.is_muted = desk->knobs.is_muted_with_all[output];
    write_trim(draft, desk->forgets_trims ? (CliJackTrim){0} : desk->knobs.trims[output]);
    write_trim(draft, desk->forgets_trims ? (CliJackTrim){0} : all);
    for (size_t p = 0; desk->guards[output].is_set && p < BINFOLD_BAND_POINTS; ++p) {
        fprintf(draft, "\t%.2f", desk->guards[output].most_db[p]);
    }
    fputc('\n', draft);
}

static int write_memory(const void* context, const char* file, FILE* draft)
{
    const Change* change = context;
    const CliJackDesk* desk = change->desk;
    CliRecords records = {0};
    const int failure = cli_records_read(file, &records, NULL) == BF_OK ? 0 : EIO;
    for (size_t r = 0; r < records.count; ++r) {
        if (!is_replaced(change, records.rows[r])) {
            cli_write_row(draft, records.rows[r]);
        }
    }
    for (uint32_t o = 0; desk && (desk->feeds_drivers || desk->is_desktop) && o < desk->outputs;
         ++o) {
        write_output(draft, change, o);
    }
    cli_records_free(&records);
    return failure;
}

static BfStatus rewrite(const Change* change, BfError* error)
{
    return cli_store(memory_path().text, write_memory, change, error);
}

BfStatus cli_jack_remember(const CliJackDesk* desk, const CliJackOwner* owner, BfError* error)
{
    return rewrite(&(Change){desk, owner}, error);
}

BfStatus cli_jack_forget(const char* client, BfError* error)
{
    return access(memory_path().text, F_OK) == 0
               ? rewrite(&(Change){.owner = &(CliJackOwner){.client = client}}, error)
               : BF_OK;
}

static bool is_on_card_of(const char* wire, const char* other)
{
    const char* colon = wire ? strrchr(wire, ':') : NULL;
    return colon && strncmp(wire, other, (size_t)(colon + 1 - wire)) == 0;
}

CliJackDrivers cli_jack_drivers_behind(char* const* wires, size_t count)
{
    CliRecords records = {0};
    bool is_guarded = cli_records_read(memory_path().text, &records, NULL) != BF_OK;
    bool has_drivers = false;
    for (size_t r = 0; r < records.count; ++r) {
        const CliArguments row = records.rows[r];
        is_guarded |= !is_whole(row);
        for (size_t w = 0; !is_guarded && w < count; ++w) {
            if (is_on_card_of(wires[w], row.words[WIRE])) {
                has_drivers |= number_at(row, FEEDS_DRIVERS) > 0;
                is_guarded = row.count == END;
            }
        }
    }
    cli_records_free(&records);
    return is_guarded    ? CLI_JACK_GUARDED_DRIVERS
           : has_drivers ? CLI_JACK_DRIVERS
                         : CLI_JACK_NO_DRIVERS;
}

BfStatus cli_jack_visit_drivers(CliJackDriverVisit* visit, void* context, BfError* error)
{
    CliRecords records = {0};
    BfStatus status = cli_records_read(memory_path().text, &records, error);
    for (size_t r = 0; status == BF_OK && r < records.count; ++r) {
        const CliArguments row = records.rows[r];
        if ((status = check_row(&records, r, error)) == BF_OK &&
            number_at(row, FEEDS_DRIVERS) > 0) {
            const CliJackDriverNote note = {row.words[SERVER], row.words[CLIENT], row.words[WIRE],
                                            guard_in(row)};
            status = visit(context, &note, error);
        }
    }
    cli_records_free(&records);
    return status;
}
