#include "dsp/base/sound_file.h"

#include "dsp/base/flac_reader.h"
#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/base/number.h"
#include "dsp/base/ogg.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_CHUNKS = 1024,
    MOST_INFO = 64, // chunks in a list
    SAMPLES_AT_ONCE = 8192,
    MOST_AIFF_TEXT = 8189, // bytes
};

// How a kind of file lays out its chunks. All sizes are in bytes.
typedef struct {
    char signature[5];
    char data_name[5];
    bool is_big_endian;
    uint8_t first_chunk;
    uint8_t name_size;
    uint8_t count_size;
    uint8_t alignment;
    uint8_t counted_header; // what a chunk's count includes beside its content
} Container;

static const Container containers[] = {
    {"RIFF", "data", false, 12, 4, 4, 2, 0},   {"RIFX", "data", true, 12, 4, 4, 2, 0},
    {"RF64", "data", false, 12, 4, 4, 2, 0},   {"BW64", "data", false, 12, 4, 4, 2, 0},
    {"riff", "data", false, 40, 16, 8, 8, 24}, {"FORM", "SSND", true, 12, 4, 4, 2, 0},
    {"caff", "data", true, 8, 4, 8, 1, 0},
};

typedef struct {
    int descriptor;
    uint64_t size;
    const Container* container;
} Reader;

typedef struct {
    char name[5];
    uint64_t offset; // of its content
    uint64_t bytes;
} Chunk;

// What lies past the end of the file reads as 0.
static uint64_t number_at(const Reader* reader, uint64_t offset, size_t width)
{
    uint8_t bytes[8] = {0};
    if (offset >= reader->size || pread(reader->descriptor, bytes, width, (off_t)offset) < 0) {
        return 0;
    }
    uint64_t number = 0;
    for (size_t b = 0; b < width; ++b) {
        number = number << 8 | bytes[reader->container->is_big_endian ? b : width - 1 - b];
    }
    return number;
}

// Its name is empty past the end of the file.
static Chunk chunk_at(const Reader* reader, uint64_t offset)
{
    const Container* container = reader->container;
    Chunk chunk = {.offset = offset + container->name_size + container->count_size};
    if (chunk.offset <= reader->size &&
        pread(reader->descriptor, chunk.name, 4, (off_t)offset) == 4) {
        chunk.bytes = number_at(reader, offset + container->name_size, container->count_size) -
                      container->counted_header;
    }
    return chunk;
}

static Chunk chunk_after(const Reader* reader, Chunk chunk)
{
    const uint64_t bytes = chunk.bytes < reader->size ? chunk.bytes : reader->size;
    return chunk_at(reader, chunk.offset + bytes + -bytes % reader->container->alignment);
}

static void read_format(const Reader* reader, Chunk chunk, BfSoundHeader* header)
{
    enum {
        INTEGER = 1,
        FLOAT = 3,
        EXTENSIBLE = 0xFFFE
    };
    const bool is_extensible = number_at(reader, chunk.offset, 2) == EXTENSIBLE;
    const uint64_t tag = number_at(reader, chunk.offset + (is_extensible ? 24 : 0), 2);
    const uint64_t bits = number_at(reader, chunk.offset + 14, 2);
    header->channels = (uint32_t)number_at(reader, chunk.offset + 2, 2);
    header->rate = (uint32_t)number_at(reader, chunk.offset + 4, 4);
    header->sample_bytes =
        header->channels ? (uint32_t)number_at(reader, chunk.offset + 12, 2) / header->channels : 0;
    header->is_integer = tag == INTEGER;
    header->is_float = tag == FLOAT;
    const bool is_wide = header->is_integer && header->sample_bytes == 4;
    header->is_padded = is_wide && bits == 24;
    header->is_24_in_32 = is_wide && is_extensible && number_at(reader, chunk.offset + 18, 2) == 24;
}

// mcfx keeps its count where keywords belong.
static void read_info(const Reader* reader, Chunk list, BfSoundHeader* header)
{
    Chunk chunk = chunk_at(reader, list.offset + 4);
    for (int c = 0; c < MOST_INFO && *chunk.name && chunk.offset - list.offset < list.bytes;
         ++c, chunk = chunk_after(reader, chunk)) {
        char text[8] = "";
        uint64_t count = 0;
        if (strcmp(chunk.name, "IKEY") == 0 && chunk.bytes < sizeof text &&
            pread(reader->descriptor, text, chunk.bytes, (off_t)chunk.offset) > 0) {
            header->packed_inputs = strcmp(text, "-1") == 0                         ? -1
                                    : bf_parse_count(text, BF_MAX_CHANNELS, &count) ? (int)count
                                                                                    : 0;
        }
    }
}

// Samples are all but never four letters and a size that fits.
static bool is_true_chunk(const Reader* reader, Chunk chunk)
{
    size_t letters = 0;
    while (chunk.name[letters] >= ' ' && chunk.name[letters] <= '~') {
        ++letters;
    }
    return letters == 4 && chunk.bytes <= reader->size - chunk.offset;
}

// Not the tags and the zeros that some programs append, nor a chunk that lacks its padding before
// it.
static uint64_t stray_bytes_after(const Reader* reader, Chunk data)
{
    enum {
        LEAST = 8
    };
    if (!data.bytes || data.bytes > reader->size ||
        data.offset + data.bytes + LEAST > reader->size) {
        return 0;
    }
    const uint64_t end = data.offset + data.bytes;
    const Chunk next = chunk_at(reader, end);
    const bool is_tag = memcmp(next.name, "ID3", 3) == 0 || memcmp(next.name, "TAG", 3) == 0 ||
                        strcmp(next.name, "APET") == 0 || strcmp(next.name, "LIST") == 0;
    const bool are_zeros =
        !number_at(reader, end, LEAST) && !number_at(reader, reader->size - LEAST, LEAST);
    return is_tag || are_zeros || is_true_chunk(reader, next) ||
                   is_true_chunk(reader, chunk_after(reader, data))
               ? 0
               : reader->size - end;
}

static BfSoundHeader read_chunks(const Reader* reader)
{
    BfSoundHeader header = {0};
    uint64_t long_count = 0; // RF64's, which stands for the count in the chunk of samples
    Chunk chunk = chunk_at(reader, reader->container->first_chunk);
    for (int c = 0; c < MOST_CHUNKS && *chunk.name; ++c, chunk = chunk_after(reader, chunk)) {
        if (strcmp(chunk.name, "ds64") == 0) {
            long_count = number_at(reader, chunk.offset + 8, 8);
        } else if (strcmp(chunk.name, reader->container->data_name) == 0 && !header.data_offset) {
            chunk.bytes = long_count ? long_count : chunk.bytes;
            header.data_offset = chunk.offset;
            header.data_bytes = chunk.bytes;
            const bool is_riff = strcmp(reader->container->signature, "RIFF") == 0;
            header.stray_bytes = is_riff ? stray_bytes_after(reader, chunk) : 0;
            header.is_unfinished = header.sample_bytes && !chunk.bytes &&
                                   chunk.offset < reader->size &&
                                   !is_true_chunk(reader, chunk_after(reader, chunk));
        } else if (strcmp(chunk.name, "fmt ") == 0 && !reader->container->is_big_endian &&
                   !header.channels) {
            read_format(reader, chunk, &header);
        } else if (strcmp(chunk.name, "LIST") == 0) {
            read_info(reader, chunk, &header);
        } else if (strlen(chunk.name) == 4 && strstr("NAME,AUTH,ANNO,(c) ", chunk.name)) {
            header.has_long_text |= chunk.bytes > MOST_AIFF_TEXT;
        }
    }
    return header;
}

// A program that writes to a pipe cannot know the length. It gives the most that 31, 32, 63 or 64
// bits hold, rounded in one way or another.
bool bf_is_placeholder_size(uint64_t bytes)
{
    return (bytes >= 0x7FFF0000U && bytes <= 0x80000000U) ||
           (bytes >= 0xFFFF0000U && bytes <= UINT32_MAX) || bytes >> 62;
}

BfSoundHeader bf_sound_header(int descriptor, uint64_t size)
{
    BfSoundHeader header = {0};
    char signature[5] = "";
    if (pread(descriptor, signature, 4, 0) != 4) {
        return header;
    }
    for (size_t c = 0; c < sizeof containers / sizeof *containers; ++c) {
        if (strcmp(signature, containers[c].signature) == 0) {
            header = read_chunks(&(Reader){descriptor, size, &containers[c]});
        }
    }
    if (strcmp(signature, "OggS") == 0) {
        return (BfSoundHeader){.is_cut_short = bf_ogg_is_cut_short(descriptor, size)};
    }
    if (strcmp(signature, ".snd") == 0) {
        const Reader reader = {descriptor, size, &(Container){.is_big_endian = true}};
        header.data_offset = number_at(&reader, 4, 4);
        header.data_bytes = number_at(&reader, 8, 4);
    }
    // SoX's placeholder in AIFF is a little lower.
    const bool has_size =
        !bf_is_placeholder_size(header.data_bytes) && header.data_bytes >> 24 != 0x7F;
    header.is_cut_short = has_size && header.data_offset + header.data_bytes > size;
    return header;
}

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

static int end_opening(const SNDFILE* file, BfError* error)
{
    const int code = file ? SF_ERR_NO_ERROR : sf_error(NULL);
    if (!file) {
        const char* reason = sf_strerror(NULL);
        const size_t length = strlen(reason);
        bf_error_set(error, "%.*s", (int)(length - (length && reason[length - 1] == '.')), reason);
    }
    pthread_mutex_unlock(&opening);
    return code;
}

static int open_copy(int descriptor, int mode, SF_INFO* info, SNDFILE** file, BfError* error)
{
    // Some versions close the descriptor on failure even when told not to, so it gets its own.
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    *file = NULL;
    if (copy < 0) {
        return BF_FAIL(error, SF_ERR_SYSTEM, "%s", strerror(errno));
    }
    pthread_mutex_lock(&opening);
    *file = sf_open_fd(copy, mode, info, SF_TRUE);
    return end_opening(*file, error);
}

// What is damaged ends the sound, as it does under libsndfile.
static BfStatus unpack_flac(BfFlacReader* reader, const SF_INFO* info, int memory, BfError* error)
{
    const size_t frame_bytes = sizeof(float) * (size_t)info->channels;
    const uint64_t declared = info->frames == SF_COUNT_MAX ? 0 : (uint64_t)info->frames;
    const uint64_t budget = bf_memory_budget();
    float samples[SAMPLES_AT_ONCE];
    for (uint64_t done = 0;;) {
        const uint64_t bytes = (declared > done ? declared : done) * frame_bytes;
        BF_TRY(bytes > budget ? bf_memory_check(bytes, "its sound", error) : BF_OK);
        size_t frames = sizeof samples / frame_bytes;
        bf_flac_read(reader, samples, &frames);
        if (!frames) {
            return BF_OK;
        }
        if (write(memory, samples, frames * frame_bytes) != (ssize_t)(frames * frame_bytes)) {
            return BF_FAIL_MEMORY(error);
        }
        done += frames;
    }
}

static int open_unpacked(BfFlacReader* reader, SF_INFO* info, SNDFILE** file, BfError* error)
{
    const int memory = memfd_create("flac", MFD_CLOEXEC);
    if (memory < 0) {
        return BF_FAIL(error, SF_ERR_SYSTEM, "%s", strerror(errno));
    }
    SF_INFO raw = {.samplerate = info->samplerate,
                   .channels = info->channels,
                   .format = SF_FORMAT_RAW | SF_FORMAT_FLOAT | SF_ENDIAN_CPU};
    const bool is_unpacked = unpack_flac(reader, info, memory, error) == BF_OK;
    lseek(memory, 0, SEEK_SET);
    const int code = is_unpacked ? open_copy(memory, SFM_READ, &raw, file, error) : SF_ERR_SYSTEM;
    close(memory);
    return code;
}

int bf_sndfile_open(int descriptor, int mode, SF_INFO* info, SNDFILE** file, BfError* error)
{
    int code = open_copy(descriptor, mode, info, file, error);
    if (*file || mode != SFM_READ) {
        return code;
    }
    if (bf_opus_family_at(descriptor, 0) == BF_OPUS_PROJECTED) {
        return BF_FAIL(error, SF_ERR_UNSUPPORTED_ENCODING,
                       "it is Opus of channel mapping family 3, whose ambisonics need a demixing "
                       "matrix; families 0, 1, 2 and 255 are read");
    }
    struct stat status;
    if (fstat(descriptor, &status) == 0 &&
        bf_sound_header(descriptor, (uint64_t)status.st_size).has_long_text) {
        return BF_FAIL(error, SF_ERR_UNSUPPORTED_ENCODING,
                       "it is AIFF with a tag of over %d bytes; shorten that", MOST_AIFF_TEXT);
    }
    BfFlacReader* reader = bf_flac_open(descriptor, info);
    if (reader) {
        code = open_unpacked(reader, info, file, error);
        bf_flac_close(reader);
    }
    return code;
}

int bf_sndfile_write_to(SF_VIRTUAL_IO* stream, void* context, SF_INFO* info, SNDFILE** file,
                        BfError* error)
{
    pthread_mutex_lock(&opening);
    *file = sf_open_virtual(stream, SFM_WRITE, info, context);
    return end_opening(*file, error);
}
