#include "dsp/load/apo/expression.h"

#include "dsp/load/text/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    DEEPEST = 64,
    MOST_VARIABLES = 1024,
    LONGEST_TEXT = 16384,
};

// Text, unless that is null. True and false are 1 and 0.
typedef struct {
    const char* text;
    double number;
} Value;

struct BfApoVariable {
    BfSpan name;
    Value value;
    BfApoVariable* next;
};

typedef struct {
    BfApoScope* scope;
    BfSpan whole;
    BfWords words;
    uint32_t depth;
    bool is_idle; // in the branch of a ?: that is not taken
} Parser;

static Value parse(Parser* parser);

static Value number(double value)
{
    return (Value){.number = value};
}

static bool is_true(Value value)
{
    return value.text
               ? *value.text && strcmp(value.text, "false") != 0 && strcmp(value.text, "0") != 0
               : value.number != 0 && !isnan(value.number);
}

// Null stands for a want of memory.
static Value text(Parser* parser, const char* made)
{
    if (!made && parser->words.status == BF_OK) {
        parser->words.status = parser->scope->loader->refusal;
    } else if (made && strlen(made) > LONGEST_TEXT) {
        bf_words_refuse(&parser->words, "a text is over the limit of %d bytes", LONGEST_TEXT);
    }
    return (Value){.text = parser->words.status == BF_OK ? made : ""};
}

static const char* text_of(Parser* parser, Value value)
{
    return value.text
               ? value.text
               : text(parser, bf_loader_print(parser->scope->loader, "%.15g", value.number)).text;
}

static double number_of(Parser* parser, Value value)
{
    if (value.text && !parser->is_idle) {
        bf_words_refuse(&parser->words, "\"%.60s\" is not a number", value.text);
    }
    return value.number;
}

static bool is_letter(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static BfSpan name_ahead(BfSpan rest)
{
    BfSpan name = {rest.begin, rest.begin};
    while (name.end < rest.end && is_letter(*name.end)) {
        ++name.end;
    }
    return name;
}

static bool take(Parser* parser, const char* token)
{
    BfWords* words = &parser->words;
    const bool is_there =
        words->status == BF_OK && (is_letter(*token) ? bf_span_is(name_ahead(words->rest), token)
                                                     : bf_span_begins(words->rest, token));
    words->rest = bf_span_skip(words->rest, is_there ? strlen(token) : 0);
    return is_there;
}

static void refuse_here(Parser* parser, const char* expected)
{
    const BfSpan rest = parser->words.rest;
    bf_words_refuse(&parser->words, "the expression needs %s at '%.*s'", expected,
                    bf_span_shown(rest), rest.begin);
}

// --- Names.

static BfApoVariable* find_variable(const BfApoScope* scope, BfSpan name)
{
    BfApoVariable* variable = scope->variables;
    while (variable && (bf_span_length(variable->name) != bf_span_length(name) ||
                        memcmp(variable->name.begin, name.begin, bf_span_length(name)) != 0)) {
        variable = variable->next;
    }
    return variable;
}

static Value assign(Parser* parser, BfSpan name, Value value)
{
    BfApoScope* scope = parser->scope;
    BfApoVariable* variable = find_variable(scope, name);
    if (!variable && scope->variable_count == MOST_VARIABLES) {
        bf_words_refuse(&parser->words, "the variables are over the limit of %d", MOST_VARIABLES);
    }
    if (parser->is_idle || parser->words.status != BF_OK) {
        return value;
    }
    if (!variable) {
        if (!(variable = bf_loader_take(scope->loader, 1, sizeof *variable))) {
            return text(parser, NULL);
        }
        *variable = (BfApoVariable){name, .next = scope->variables};
        scope->variables = variable;
        ++scope->variable_count;
    }
    return variable->value = value;
}

static Value refuse_name(Parser* parser, BfSpan name, const char* otherwise)
{
    const bool is_windows =
        bf_span_is_among(name, "deviceName connectionName deviceGuid readRegString readRegDWORD");
    if (!parser->is_idle) {
        bf_words_refuse(&parser->words, "'%.*s' %s", bf_span_shown(name), name.begin,
                        is_windows ? "is known only to Equalizer APO on Windows; keep just the "
                                     "lines that apply here"
                                   : otherwise);
    }
    return number(0);
}

static Value value_of(Parser* parser, BfSpan name)
{
    BfApoScope* scope = parser->scope;
    const BfApoVariable* variable = find_variable(scope, name);
    if (variable) {
        return variable->value;
    }
    // Lines of both stages are read together, so this serves only to tell playback from capture.
    if (bf_span_is(name, "stage")) {
        return bf_span_after(parser->whole, "-mix")
                   ? refuse_name(parser, name, "can only be compared with \"capture\"; use Stage:")
                   : (Value){.text = "post-mix"};
    }
    if (bf_span_is(name, "sampleRate")) {
        return number(scope->loader->rate = bf_loader_rate(scope->loader));
    }
    return bf_span_is_among(name, "inputChannelCount outputChannelCount") ? number(scope->channels)
           : bf_span_is_among(name, "true false") ? number(bf_span_is(name, "true"))
           : bf_span_is(name, "pi")               ? number(M_PI)
           : bf_span_is(name, "e")                ? number(M_E)
                                                  : refuse_name(parser, name, "has no value");
}

// NOLINTBEGIN(misc-no-recursion): parse_unary() limits the depth

static Value call(Parser* parser, BfSpan name)
{
    static const struct {
        const char* name;
        double (*of_one)(double);
        double (*of_two)(double, double);
    } functions[] = {
        {"abs", fabs, NULL},  {"sin", sin, NULL},     {"cos", cos, NULL},   {"tan", tan, NULL},
        {"asin", asin, NULL}, {"acos", acos, NULL},   {"atan", atan, NULL}, {"sinh", sinh, NULL},
        {"cosh", cosh, NULL}, {"tanh", tanh, NULL},   {"ln", log, NULL},    {"log", log, NULL},
        {"log2", log2, NULL}, {"log10", log10, NULL}, {"exp", exp, NULL},   {"sqrt", sqrt, NULL},
        {"pow", NULL, pow},   {"min", NULL, fmin},    {"max", NULL, fmax},
    };
    size_t f = 0;
    while (f < sizeof functions / sizeof *functions && !bf_span_is(name, functions[f].name)) {
        ++f;
    }
    if (f == sizeof functions / sizeof *functions) {
        parser->is_idle = false;
        return refuse_name(parser, name, "is not among the functions that binfold works out");
    }
    double result = number_of(parser, parse(parser));
    while (functions[f].of_two && take(parser, ",")) {
        result = functions[f].of_two(result, number_of(parser, parse(parser)));
    }
    if (!take(parser, ")")) {
        refuse_here(parser, "a )");
    }
    return number(functions[f].of_one ? functions[f].of_one(result) : result);
}

// --- The grammar, from what binds most tightly.

static Value parse_number(Parser* parser)
{
    BfSpan* rest = &parser->words.rest;
    BfSpan digits = {rest->begin, rest->begin};
    for (; digits.end < rest->end && (is_letter(*digits.end) || *digits.end == '.' ||
                                      (strchr("+-", *digits.end) && digits.end > digits.begin &&
                                       strchr("eE", digits.end[-1])));
         ++digits.end) {
    }
    double value = 0;
    if (!bf_span_number(digits, &value)) {
        refuse_here(parser, "a value");
    }
    *rest = bf_span_skip(*rest, bf_span_length(digits));
    return number(value);
}

static Value parse_text(Parser* parser)
{
    BfSpan* rest = &parser->words.rest;
    const char* end = rest->begin + 1;
    while (end < rest->end && *end != '"') {
        end += *end == '\\' && end + 1 < rest->end ? 2 : 1;
    }
    if (end == rest->end) {
        refuse_here(parser, "a closing quote");
        return number(0);
    }
    char* made = bf_loader_take(parser->scope->loader, (size_t)(end - rest->begin), 1);
    char* out = made;
    for (const char* at = rest->begin + 1; out && at < end; ++at) {
        at += *at == '\\';
        *out++ = *at;
    }
    *rest = bf_span_trim((BfSpan){end + 1, rest->end});
    return text(parser, made);
}

static Value parse_operand(Parser* parser)
{
    BfSpan* rest = &parser->words.rest;
    const BfSpan name = name_ahead(*rest);
    if (take(parser, "(")) {
        const Value value = parse(parser);
        if (!take(parser, ")")) {
            refuse_here(parser, "a )");
        }
        return value;
    }
    if (bf_span_begins(*rest, "{")) {
        bf_words_refuse(&parser->words, "binfold does not work out lists; give each value a name");
    }
    if (bf_span_begins(*rest, "\"")) {
        return parse_text(parser);
    }
    if (name.begin == name.end || bf_is_digit(*name.begin)) {
        return parse_number(parser);
    }
    *rest = bf_span_skip(*rest, bf_span_length(name));
    if (take(parser, "(")) {
        return call(parser, name);
    }
    return !bf_span_begins(*rest, "==") && take(parser, "=") ? assign(parser, name, parse(parser))
                                                             : value_of(parser, name);
}

static Value parse_unary(Parser* parser)
{
    if (parser->depth == DEEPEST) {
        bf_words_refuse(&parser->words, "the expression is nested over %d deep", DEEPEST);
    }
    if (parser->words.status != BF_OK) {
        return number(0);
    }
    ++parser->depth;
    Value value = take(parser, "-")     ? number(-number_of(parser, parse_unary(parser)))
                  : take(parser, "+")   ? parse_unary(parser)
                  : take(parser, "not") ? number(!is_true(parse_unary(parser)))
                                        : parse_operand(parser);
    if (take(parser, "^")) {
        const double base = number_of(parser, value);
        value = number(pow(base, number_of(parser, parse_unary(parser))));
    }
    --parser->depth;
    return value;
}

typedef struct {
    const char* token;
    int rank;
    char deed; // l and g are <= and >=
} Operator;

static Value operate(Parser* parser, char deed, Value left, Value right)
{
    if (deed == '&' || deed == '|') {
        return number(deed == '&' ? is_true(left) && is_true(right)
                                  : is_true(left) || is_true(right));
    }
    if (deed == '+' && (left.text || right.text)) {
        return text(parser, bf_loader_print(parser->scope->loader, "%s%s", text_of(parser, left),
                                            text_of(parser, right)));
    }
    if ((deed == '=' || deed == '!') && left.text && right.text) {
        return number((strcmp(left.text, right.text) == 0) == (deed == '='));
    }
    const double a = number_of(parser, left);
    const double b = number_of(parser, right);
    static const char deeds[] = "=!lg<>+-*/";
    const double results[] = {a == b, a != b, a <= b, a >= b, a<b, a> b,
                              a + b,  a - b,  a * b,  a / b};
    return number(results[strchr(deeds, deed) - deeds]);
}

// With the operators of `rank` and above.
static Value parse_binary(Parser* parser, int rank)
{
    static const Operator operators[] = {
        {"or", 0, '|'}, {"||", 0, '|'}, {"and", 1, '&'}, {"&&", 1, '&'}, {"==", 2, '='},
        {"!=", 2, '!'}, {"<=", 3, 'l'}, {">=", 3, 'g'},  {"<", 3, '<'},  {">", 3, '>'},
        {"+", 4, '+'},  {"-", 4, '-'},  {"*", 5, '*'},   {"/", 5, '/'},
    };
    Value value = parse_unary(parser);
    for (size_t o = 0; o < sizeof operators / sizeof *operators;) {
        const Operator next = operators[o++];
        if (next.rank >= rank && take(parser, next.token)) {
            value = operate(parser, next.deed, value, parse_binary(parser, next.rank + 1));
            o = 0;
        }
    }
    return value;
}

static Value parse_branch(Parser* parser, bool is_taken)
{
    const bool was_idle = parser->is_idle;
    parser->is_idle |= !is_taken;
    ++parser->depth;
    const Value value = parse(parser);
    --parser->depth;
    parser->is_idle = was_idle;
    return value;
}

static Value parse(Parser* parser)
{
    const Value condition = parse_binary(parser, 0);
    if (!take(parser, "?")) {
        return condition;
    }
    const Value first = parse_branch(parser, is_true(condition));
    if (!take(parser, ":")) {
        refuse_here(parser, "a :");
    }
    const Value second = parse_branch(parser, !is_true(condition));
    return is_true(condition) ? first : second;
}

// NOLINTEND(misc-no-recursion)

// Gives the last of those that semicolons part.
static Value parse_all(Parser* parser, BfSpan expression)
{
    parser->whole = parser->words.rest = bf_span_trim(expression);
    Value value = parse(parser);
    while (take(parser, ";") && !bf_words_at_end(&parser->words)) {
        value = parse(parser);
    }
    if (!bf_words_at_end(&parser->words)) {
        refuse_here(parser, "an operator");
    }
    return value;
}

BfStatus bf_apo_evaluate(BfApoScope* scope, BfSpan expression, bool* is_met)
{
    Parser parser = {scope, .words = {.error = scope->loader->error}};
    *is_met = is_true(parse_all(&parser, expression));
    return parser.words.status;
}

BfStatus bf_apo_expand(BfApoScope* scope, BfSpan* line)
{
    if (!bf_span_has(*line, '`')) {
        return BF_OK;
    }
    Parser parser = {scope, .words = {.error = scope->loader->error}};
    const char* done = "";
    for (BfSpan rest = *line; rest.begin < rest.end && parser.words.status == BF_OK;) {
        const BfSpan plain = bf_span_split(&rest, '`');
        const char* value = "";
        if (plain.end < rest.end && !bf_span_has(rest, '`')) {
            bf_words_refuse(&parser.words, "an expression lacks its closing backtick");
        } else if (plain.end < rest.end) {
            value = text_of(&parser, parse_all(&parser, bf_span_split(&rest, '`')));
        }
        done = text(&parser, bf_loader_print(scope->loader, "%s%.*s%s", done,
                                             (int)bf_span_length(plain), plain.begin, value))
                   .text;
    }
    *line = bf_span_trim(bf_span_of(done));
    return parser.words.status;
}
