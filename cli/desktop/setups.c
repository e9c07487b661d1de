#include "cli/desktop/setups.h"

#include "cli/jack/address.h"
#include "dsp/base/number.h"

#include <string.h>
#include <unistd.h>

// The fields of a set-up's line. Its wires follow, and then its options.
enum {
    SINK,
    CARD,
    TITLE,
    STAMP,
    FOLDER,
    RATE,
    INPUTS,
    FOLLOWS_RATE,
    OUTPUTS,
    WIRES,
};

BfUserPath cli_setups_path(void)
{
    return bf_user_path(BF_USER_CONFIG, "binfold/desktop-cards");
}

static bool read_setup(CliArguments row, CliSetup* setup)
{
    uint64_t numbers[WIRES] = {0};
    for (size_t f = RATE; f < WIRES; ++f) {
        if (f >= row.count ||
            !bf_parse_count(row.words[f], f == RATE ? BF_MAX_RATE : BF_MAX_CHANNELS, &numbers[f])) {
            return false;
        }
    }
    const size_t options = WIRES + (size_t)numbers[OUTPUTS];
    if (options > row.count ||
        strncmp(row.words[SINK], CLI_FIRST_SINK, strlen(CLI_FIRST_SINK)) != 0) {
        return false;
    }
    *setup = (CliSetup){row.words[SINK],
                        row.words[CARD],
                        row.words[TITLE],
                        row.words[STAMP],
                        row.words[FOLDER],
                        (uint32_t)numbers[RATE],
                        (uint32_t)numbers[INPUTS],
                        numbers[FOLLOWS_RATE],
                        {row.words + WIRES, options - WIRES},
                        {row.words + options, row.count - options}};
    return true;
}

BfStatus cli_setups_read(CliSetups* setups, BfError* error)
{
    const BfUserPath path = cli_setups_path();
    BF_TRY(cli_records_read(path.text, &setups->records, error));
    for (; setups->count < setups->records.count; ++setups->count) {
        if (setups->count == CLI_MOST_SETUPS ||
            !read_setup(setups->records.rows[setups->count], &setups->all[setups->count])) {
            return BF_FAIL(error, BF_BAD_FILE, "%s: line %zu is damaged; run `binfold-desktop off`",
                           path.text, setups->count + 1);
        }
    }
    return BF_OK;
}

static int write_setups(const void* context, const char* file, FILE* draft)
{
    (void)file;
    const CliSetups* setups = context;
    for (const CliSetup* setup = setups->all; setup < setups->all + setups->count; ++setup) {
        const char* const texts[] = {setup->sink, setup->card, setup->title, setup->stamp,
                                     setup->folder};
        for (size_t f = 0; f < RATE; ++f) {
            cli_write_field(draft, texts[f], f == 0);
        }
        fprintf(draft, "\t%u\t%u\t%d\t%zu\t", setup->rate, setup->inputs, setup->follows_rate,
                setup->wires.count);
        for (size_t w = 0; w < setup->wires.count; ++w) {
            cli_write_field(draft, setup->wires.words[w], true);
            fputc('\t', draft);
        }
        cli_write_row(draft, setup->options);
    }
    return 0;
}

BfStatus cli_setups_write(const CliSetups* setups, BfError* error)
{
    return cli_store(cli_setups_path().text, write_setups, setups, error);
}

void cli_setups_free(CliSetups* setups)
{
    cli_records_free(&setups->records);
    setups->count = 0;
}

CliSetup* cli_setup_for(CliSetups* setups, const char* node)
{
    for (CliSetup* setup = setups->all; setup < setups->all + setups->count; ++setup) {
        if (strcmp(setup->sink, node) == 0 || strcmp(setup->card, node) == 0) {
            return setup;
        }
    }
    return NULL;
}

CliSetupName cli_setup_client(const CliSetup* setup)
{
    CliSetupName name;
    snprintf(name.text, sizeof name.text, CLI_JACK_DEFAULT_NAME "%s",
             setup->sink + strlen(CLI_FIRST_SINK));
    return name;
}

// --- Three lines, as they are.

BfUserPath cli_before_path(void)
{
    return bf_user_path(BF_USER_CONFIG, "binfold/desktop-before");
}

void cli_before_read(CliBefore* before)
{
    FILE* file = fopen(cli_before_path().text, "re");
    char* const lines[] = {before->card, before->chosen, before->rates};
    before->is_stored = file;
    for (size_t l = 0; file && l < 3 && fgets(lines[l], sizeof before->card, file); ++l) {
        lines[l][strcspn(lines[l], "\n")] = '\0';
    }
    if (file) {
        fclose(file);
    }
}

static int write_before(const void* context, const char* file, FILE* draft)
{
    (void)file;
    const CliBefore* before = context;
    const char* const lines[] = {before->card, before->chosen, before->rates};
    for (size_t l = 0; l < 3; ++l) {
        fprintf(draft, "%.*s\n", (int)strcspn(lines[l], "\n"), lines[l]);
    }
    return 0;
}

BfStatus cli_before_write(const CliBefore* before, BfError* error)
{
    return cli_store(cli_before_path().text, write_before, before, error);
}

// --- One line: the set-up's stamp, and the cause.

static BfUserPath failure_path(const CliSetup* setup)
{
    char name[128];
    snprintf(name, sizeof name, "binfold/%s.failure", setup->sink);
    return bf_user_path(BF_USER_STATE, name);
}

static int write_failure(const void* context, const char* file, FILE* draft)
{
    (void)file;
    const char* const* fields = context;
    cli_write_field(draft, fields[0], true);
    cli_write_field(draft, fields[1], false);
    return 0;
}

void cli_failure_write(const CliSetup* setup, const BfError* cause)
{
    BfError last;
    if (!cause) {
        unlink(failure_path(setup).text);
    } else if (!cli_failure_read(setup, &last) || strcmp(last.message, cause->message) != 0) {
        bf_rewrite_file(failure_path(setup).text, write_failure,
                        (const char*[]){setup->stamp, cause->message});
    }
}

bool cli_failure_read(const CliSetup* setup, BfError* cause)
{
    CliRecords records = {0};
    const bool has = cli_records_read(failure_path(setup).text, &records, NULL) == BF_OK &&
                     records.count && records.rows->count == 2 &&
                     strcmp(records.rows->words[0], setup->stamp) == 0;
    if (has) {
        bf_error_set(cause, "%s", records.rows->words[1]);
    }
    cli_records_free(&records);
    return has;
}
