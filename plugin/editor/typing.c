#include "plugin/editor/typing.h"

#include "dsp/base/number.h"
#include "plugin/editor/history.h"
#include "plugin/editor/link.h"
#include "plugin/editor/values.h"

#include <fontconfig/fontconfig.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

bool bf_edit_typed(char text[BF_TYPED_SIZE], int key)
{
    size_t length = strlen(text);
    if (key == BF_KEY_BACK && length > 0) {
        do {
            length--;
        } while (length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80);
    } else if (key < BF_KEY_ESCAPE && length + FC_UTF8_MAX_LEN < BF_TYPED_SIZE) {
        length += (size_t)FcUcs4ToUtf8((FcChar32)key, (FcChar8*)text + length);
    } else {
        return false;
    }
    text[length] = '\0';
    return true;
}

static BfLabel without_spaces(const char* text)
{
    BfLabel packed = {""};
    for (size_t length = 0; *text && length + 1 < sizeof packed.text; text++) {
        if (*text != ' ') {
            packed.text[length++] = *text;
        }
    }
    return packed;
}

// What the letters beside a number multiply it by; 0 if they are no unit of this parameter.
static double factor_of(const BfParameterInfo* info, const char* letters)
{
    static const struct {
        BfUnit unit;
        const char* letters;
        double factor;
    } units[] = {
        {BF_UNIT_DB, "db", 1},     {BF_UNIT_HZ, "hz", 1},        {BF_UNIT_HZ, "k", 1000},
        {BF_UNIT_HZ, "khz", 1000}, {BF_UNIT_MS, "ms", 1},        {BF_UNIT_MS, "s", 1000},
        {BF_UNIT_PC, "%", 1},      {BF_UNIT_FRAME, "frames", 1}, {BF_UNIT_DEGREE, "°", 1},
    };
    for (size_t index = 0; index < sizeof units / sizeof *units; index++) {
        if (units[index].unit == info->unit && strcasecmp(letters, units[index].letters) == 0) {
            return units[index].factor;
        }
    }
    const bool is_pan = info->unit == BF_UNIT_PC && info->minimum < 0;
    if (is_pan && strcasecmp(letters, "l") == 0) {
        return -1;
    }
    return !letters[0] || (is_pan && strcasecmp(letters, "r") == 0);
}

// "1,500" is 1.5 in one country and 1500 in the next.
static bool is_ambiguous(const char* number)
{
    const char* whole = number + strspn(number, "+-");
    const char* comma = strchr(number, ',');
    return comma && comma > whole && *whole != '0' && strspn(comma + 1, DIGITS) == 3;
}

bool bf_read_typed(BfParameter parameter, const char* text, float* value, BfLabel* reason)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    const BfLabel packed = without_spaces(text);
    for (const BfOption* option = info->options; option->name; option++) {
        if (strcasecmp(packed.text, without_spaces(option->name).text) == 0) {
            *value = option->value;
            return true;
        }
    }
    const int before = (int)strspn(packed.text, "LRlr");
    const int length = (int)strspn(packed.text + before, "+-.," DIGITS);
    BfLabel digits = bf_label("%.*s", length, packed.text + before);
    const BfLabel letters = bf_label("%.*s%s", before, packed.text, packed.text + before + length);
    if (is_ambiguous(digits.text)) {
        *reason = bf_label("%s: %.20s can be read in two ways; use a point, or no comma",
                           info->name, digits.text);
        return false;
    }
    char* comma = strchr(digits.text, ',');
    if (comma) {
        *comma = '.';
    }
    double number = 0;
    const double factor = factor_of(info, letters.text);
    const bool is_number = factor != 0 && bf_parse_number(digits.text, &number);
    number *= factor;
    // As on its port, a cut at 0 Hz is no cut.
    const bool is_cut = parameter == BF_PARAM_LOWCUT || parameter == BF_PARAM_HIGHCUT;
    if (!is_number ||
        ((number < info->minimum || number > info->maximum) && !(is_cut && number == 0))) {
        *reason = bf_label("%s takes %s to %s", info->name,
                           bf_number_label(parameter, info->minimum).text,
                           bf_number_label(parameter, info->maximum).text);
        return false;
    }
    *value = bf_parameter_clamp(parameter, (float)number);
    return true;
}

void bf_typing_begin(BfEditor* editor, BfWidgetId widget)
{
    if (widget || editor->typing.widget) {
        editor->typing = (BfTyping){.widget = widget};
        bf_damage(editor, BF_BOX_WINDOW);
    }
}

bool bf_typing_commit(BfEditor* editor)
{
    const BfTyping* typing = &editor->typing;
    const BfParameter parameter = bf_widgets[typing->widget].parameter;
    if (typing->text[0]) {
        float value = 0;
        BfLabel reason;
        if (!bf_read_typed(parameter, typing->text, &value, &reason)) {
            bf_complain(editor, reason.text);
            return false;
        }
        bf_history_seal(editor);
        bf_link_change(editor, parameter, value);
        bf_history_seal(editor);
    }
    bf_typing_begin(editor, BF_WIDGET_NONE);
    return true;
}

void bf_typing_key(BfEditor* editor, int key)
{
    bf_complain(editor, "");
    if (key == BF_KEY_ENTER) {
        bf_typing_commit(editor);
    } else if (key == BF_KEY_ESCAPE) {
        bf_typing_begin(editor, BF_WIDGET_NONE);
    } else if (bf_edit_typed(editor->typing.text, key)) {
        bf_damage(editor, bf_widgets[editor->typing.widget].box);
    }
}
