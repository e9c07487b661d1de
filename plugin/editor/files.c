#include "plugin/editor/files.h"

#include "plugin/editor/choice.h"
#include "plugin/editor/presets.h"

#include <stdio.h>
#include <string.h>

static void replace(BfEditor* editor, BfFolder** folder, BfFolder* opened)
{
    bf_folder_close(*folder);
    *folder = opened;
    if (!opened) {
        bf_complain(editor, "The folder cannot be read: the system is out of memory or threads");
    }
}

void bf_files_open(BfEditor* editor, const char* path, BfFolder** folder)
{
    replace(editor, folder, bf_folder_open(path, false, false));
}

void bf_files_open_beside(BfEditor* editor, BfSlot slot, bool climbs, BfFolder** folder)
{
    const BfCursor* cursor = &editor->files.cursors[slot];
    const char* real =
        editor->texts[slot == BF_SLOT_FIRST ? BF_TEXT_IR_LOCATION : BF_TEXT_SECOND_LOCATION];
    const bool is_located = !cursor->is_ours && !cursor->awaits_load && real[0] == '/';
    replace(editor, folder,
            bf_folder_open(is_located ? real : cursor->chosen.name, !cursor->is_ours, climbs));
}

BfEntryPath bf_entry_path(const BfListing* listing, size_t index)
{
    const BfFolderEntry* entry = &listing->entries[index];
    BfEntryPath path;
    snprintf(path.text, sizeof path.text, "%s%s%s", listing->path, entry->name,
             entry->is_folder ? "/" : "");
    return path;
}

// From `index`, which is -1 for a place before the first and after the last.
static size_t wrap(long index, long steps, size_t count)
{
    const long target = (index < 0 && steps < 0 ? 0 : index) + steps;
    return (size_t)((target % (long)count + (long)count) % (long)count);
}

void bf_files_step(BfEditor* editor, BfSlot slot, long steps)
{
    BfFiles* files = &editor->files;
    const BfChosen* chosen = &files->cursors[slot].chosen;
    const size_t presets = (size_t)bf_offered_count(editor);
    if (!chosen->name[0]) {
        return;
    }
    if (chosen->kind != BF_TEXT_PRESET) {
        if (!files->siblings || files->stepped != slot) {
            bf_files_open_beside(editor, slot, false, &files->siblings);
            files->stepped = slot;
            files->steps = 0;
        }
        files->steps += steps;
    } else if (presets > 0) {
        const size_t next = wrap(bf_offered_index(editor, chosen->name), steps, presets);
        bf_choose_preset(editor, bf_offered_preset(editor, (long)next));
    }
}

void bf_files_tick(BfEditor* editor)
{
    BfFiles* files = &editor->files;
    const BfListing* listing = bf_folder_listing(files->siblings);
    if (!listing) {
        return;
    }
    const size_t count = listing->count - listing->folder_count;
    if (count == 0) {
        bf_complain(editor, listing->failure ? "The file's folder cannot be read"
                                             : "The file's folder holds no filters");
    } else if (files->steps) {
        const long found = bf_listing_find(listing, listing->origin) - (long)listing->folder_count;
        const size_t next =
            listing->folder_count + wrap(found < 0 ? -1 : found, files->steps, count);
        bf_choose_file(editor, files->stepped, bf_entry_path(listing, next).text);
    }
    bf_folder_close(files->siblings);
    files->siblings = NULL;
}
