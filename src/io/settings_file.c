#include "io/settings_file.h"

#include "io/folder.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_NAME_BYTES = 256,
    MAX_NESTING = 8,
};

/* A title in text. It heads the rows that are indented under it, or if none are, all that follow.
 */
typedef struct section {
    size_t indent;
    bool has_indented;
    size_t end; /* of its name in the scanner's path */
} section;

typedef struct scanner {
    const vw_settings_terms *terms;
    vw_setting_fn *take;
    void *user;

    /* For text. */
    section sections[MAX_NESTING];
    int nesting;
    char path[MAX_NAME_BYTES]; /* their names */
    char name[MAX_NAME_BYTES]; /* of the numbers so far */
    vw_numbers numbers;
    bool overflowed;
    vw_field heading[VW_MAX_MATRIX_NUMBERS]; /* the row above, if it was one */
    int heading_count;
} scanner;

/* Appends to the name of `length` bytes, as far as there is room. Returns the new length. */
static size_t append(char name[MAX_NAME_BYTES], size_t length, const char *joint, vw_field word)
{
    snprintf(name + length, MAX_NAME_BYTES - length, "%s%.*s", joint, vw_field_shown(word),
             word.text);
    return strlen(name);
}

static vw_field field_of(const char *text)
{
    return (vw_field){.text = text, .length = (int)strnlen(text, MAX_NAME_BYTES)};
}

/* NOLINTBEGIN(misc-no-recursion): MAX_NESTING bounds it */

/* Returns false if it holds anything else, or too many. Some tools quote their numbers. */
static bool flatten(const json_t *value, int nesting, vw_numbers *numbers)
{
    if (json_is_array(value)) {
        bool fits = nesting < MAX_NESTING;
        for (size_t i = 0; i < json_array_size(value) && fits; i++)
            fits = flatten(json_array_get(value, i), nesting + 1, numbers);
        return fits;
    }
    const vw_field text = {.text = json_string_value(value),
                           .length = (int)json_string_length(value)};
    const double number = json_is_number(value) ? json_number_value(value) : vw_field_value(text);
    if (isnan(number) || numbers->count == VW_MAX_MATRIX_NUMBERS)
        return false;
    numbers->at[numbers->count++] = number;
    return true;
}

/* The text in an object that says whose it is, such as "name": "depth"; or null. */
static const char *find_owner(const scanner *self, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        if (text && vw_name_matches(text, self->terms->owners))
            return text;
    }
    return NULL;
}

static vw_status scan_value(const scanner *self, const char *name, json_t *value, int nesting);

static vw_status scan_inner(const scanner *self, const char *name, const char *key, json_t *value,
                            int nesting)
{
    char inner[MAX_NAME_BYTES];
    append(inner, (size_t)snprintf(inner, sizeof inner, "%s", name), ".", field_of(key));
    return nesting < MAX_NESTING ? scan_value(self, inner, value, nesting + 1) : VW_OK;
}

/* Of a list of objects, those count that say whose they are, and the first. */
static vw_status scan_value(const scanner *self, const char *name, json_t *value, int nesting)
{
    vw_numbers numbers = {0};
    if (flatten(value, 0, &numbers))
        return numbers.count ? self->take(self->user, name, &numbers) : VW_OK;
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        const char *owner = find_owner(self, item);
        if (json_is_object(item) && (owner || i == 0))
            VW_TRY(scan_inner(self, name, owner ? owner : "", item, nesting));
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        VW_TRY(
            scan_inner(self, name, json_object_iter_key(at), json_object_iter_value(at), nesting));
    return VW_OK;
}
/* NOLINTEND(misc-no-recursion) */

static vw_status scan_json(const scanner *self, const char *path, const char *text)
{
    json_error_t error;
    json_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL, &error);
    if (!root)
        return VW_FAIL(VW_ERROR_FORMAT, "%s, line %d: it is not valid JSON: %s", path, error.line,
                       error.text);
    const vw_status status = scan_value(self, "", root, 0);
    json_decref(root);
    return status == VW_OK ? VW_OK : VW_FAIL(status, "%s: %s", path, vw_last_error());
}

static vw_status end_setting(scanner *self)
{
    const vw_numbers numbers = self->numbers;
    const bool is_usable = numbers.count > 0 && !self->overflowed;
    self->numbers.count = 0;
    self->overflowed = false;
    return is_usable ? self->take(self->user, self->name, &numbers) : VW_OK;
}

static size_t path_length(const scanner *self)
{
    return self->nesting ? self->sections[self->nesting - 1].end : 0;
}

static vw_status begin_setting(scanner *self, vw_field word)
{
    VW_TRY(end_setting(self));
    memcpy(self->name, self->path, sizeof self->name);
    append(self->name, path_length(self), ".", word);
    return VW_OK;
}

/* Whether a row of words heads a section. OpenCV's YAML follows the name of a matrix with a tag. */
static bool is_title(const scanner *self, const vw_row *row)
{
    const int most_words = 4;
    char words[MAX_NAME_BYTES] = "";
    for (int i = 0; i < row->count && i < most_words; i++)
        append(words, strlen(words), " ", row->fields[i]);
    return (!row->is_comment && (row->count == 1 || row->fields[1].text[0] == '!')) ||
           (row->count <= most_words && vw_name_matches(words, self->terms->owners));
}

static void follow_sections(scanner *self, const vw_table *table, bool is_words)
{
    const vw_row *row = &table->row;
    const size_t indent = strspn(table->start, " \t");
    const bool opens = is_words && is_title(self, row);
    for (; self->nesting > 0 && (opens || !row->is_comment); self->nesting--) {
        section *last = &self->sections[self->nesting - 1];
        last->has_indented |= indent > last->indent;
        if (indent > last->indent || (indent == last->indent && !opens && !last->has_indented))
            break;
    }
    if (!opens || self->nesting == MAX_NESTING)
        return;
    size_t end = path_length(self);
    for (int i = 0; i < row->count && row->fields[i].text[0] != '!'; i++)
        end = append(self->path, end, i ? " " : ".", row->fields[i]);
    self->sections[self->nesting++] = (section){indent, false, end};
}

static vw_status scan_row(vw_table *table, void *user)
{
    scanner *self = user;
    const vw_row *row = &table->row;
    const int numbers = vw_row_count_kind(row, VW_FIELD_NUMBER);
    const bool is_headed = 2 * numbers > row->count && row->count == self->heading_count;
    if (row->count == 0)
        return VW_OK;
    if (numbers < row->count && !vw_field_is(row->fields[0], "-"))
        follow_sections(self, table, numbers == 0);
    for (int i = 0; i < row->count && !row->is_comment; i++) {
        const bool is_number = vw_field_kind_of(row->fields[i]) == VW_FIELD_NUMBER;
        if (is_headed || (!is_number && !vw_field_is(row->fields[i], "-"))) /* YAML's bullet */
            VW_TRY(begin_setting(self, is_headed ? self->heading[i] : row->fields[i]));
        self->overflowed |= is_number && self->numbers.count == VW_MAX_MATRIX_NUMBERS;
        if (is_number && !self->overflowed)
            self->numbers.at[self->numbers.count++] = vw_field_value(row->fields[i]);
    }
    const bool is_heading = numbers == 0 && vw_row_find(row, self->terms->landmarks) >= 0;
    self->heading_count = is_heading && row->count <= VW_MAX_MATRIX_NUMBERS ? row->count : 0;
    memcpy(self->heading, row->fields, self->heading_count * sizeof *self->heading);
    return VW_OK;
}

/* Leaves only words and numbers. In a list without blanks, no comma is a decimal one. */
static void blank_out_marks(char *text)
{
    for (char *mark = text; (mark = strpbrk(mark, "=:(){}"));)
        *mark = ' ';
    for (char *at = text; (at = strchr(at, '['));) {
        char *end = at + 1 + strcspn(at + 1, "[] \t;\n");
        for (; at < end; at++)
            if (*end == ']' && *at == ',')
                *at = ' ';
    }
}

vw_status vw_settings_scan(const char *path, const char *text, const vw_settings_terms *terms,
                           vw_setting_fn *take, void *user)
{
    scanner self = {.terms = terms, .take = take, .user = user};
    if (text[strspn(text, VW_BLANKS "\n")] == '{' && strchr(text, '"'))
        return scan_json(&self, path, text);
    char *plain = strdup(text);
    if (!plain)
        return VW_OUT_OF_MEMORY();
    blank_out_marks(plain);
    vw_status status = vw_table_scan(path, plain, '\0', scan_row, &self);
    free(plain);
    VW_TRY(status);
    status = end_setting(&self);
    return status == VW_OK ? VW_OK : VW_FAIL(status, "%s: %s", path, vw_last_error());
}
