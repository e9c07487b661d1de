#include "dsp/load/sound_header.h"

#include <string.h>
#include <unistd.h>

enum {
    MOST_CHUNKS = 1024,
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
        }
    }
    return header;
}

// A program that writes to a pipe cannot know the length. It gives the most that 31, 32, 63 or 64
// bits hold, rounded in one way or another.
static bool is_placeholder(uint64_t bytes)
{
    return (bytes >= 0x7F000000U && bytes <= 0x80000000U) ||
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
    if (strcmp(signature, ".snd") == 0) {
        const Reader reader = {descriptor, size, &(Container){.is_big_endian = true}};
        header.data_offset = number_at(&reader, 4, 4);
        header.data_bytes = number_at(&reader, 8, 4);
    }
    header.is_cut_short =
        !is_placeholder(header.data_bytes) && header.data_offset + header.data_bytes > size;
    return header;
}
