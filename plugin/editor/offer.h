// The one thing that the editor offers to do about the message on its bottom line.
#pragma once

#include "plugin/editor/state.h"

typedef enum {
    BF_OFFER_NONE,
    BF_OFFER_LOCATE, // a missing file
    BF_OFFER_SET,    // load the other files of a set
} BfOffer;

BfOffer bf_offer(const BfEditor* editor);
void bf_offer_accept(BfEditor* editor);

// The files in the set that the first file belongs to; 0 if there is none.
unsigned bf_set_size(const BfEditor* editor);

// The control that the plugin blames for its error, or BF_WIDGET_NONE.
BfWidgetId bf_culprit(const BfEditor* editor);
