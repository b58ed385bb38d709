#include "core/text_file.h"

#include "core/path.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Over five hours of poses at 100 Hz. */
static const size_t MAX_TEXT_BYTES = (size_t)256 << 20;

/* Each replacement is no longer than what it replaces. */
static const struct {
    const char *from, *to;
} REPLACEMENTS[] = {
    {"\r\n", "\n"},        {"\r", "\n"}, {"\x1a", ""}, /* DOS's end of file */
    {"\xef\xbb\xbf", ""},                              /* byte-order mark */
    {"\xe2\x80\x8b", ""},                              /* zero-width space */
    {"\xc2\xa0", " "},                                 /* no-break space */
    {"\xe2\x88\x92", "-"},                             /* minus sign */
};

/* Reads to the end, since a pipe has no size to ask for. `*bytes` is the caller's in any case. */
static vw_status read_all(FILE *file, const char *path, char **bytes, size_t *size)
{
    *size = 0;
    struct stat about;
    const bool may_fit = fstat(fileno(file), &about) != 0 || (size_t)about.st_size < MAX_TEXT_BYTES;
    for (size_t capacity = 4096; may_fit && capacity <= MAX_TEXT_BYTES; capacity *= 2) {
        char *grown = realloc(*bytes, capacity);
        if (!grown)
            return VW_OUT_OF_MEMORY();
        *bytes = grown;
        *size += fread(grown + *size, 1, capacity - *size, file);
        if (ferror(file))
            return vw_file_error("read", path, errno);
        if (*size < capacity) {
            grown[*size] = '\0';
            return VW_OK;
        }
    }
    return VW_FAIL(VW_ERROR_FORMAT, "%s is too long: a text file must be under %zu MiB", path,
                   MAX_TEXT_BYTES >> 20);
}

static vw_status convert_utf16(const char *path, char **text, size_t *size)
{
    size_t room = *size / 2 * 3;
    char *converted = calloc(room + 1, 1);
    if (!converted)
        return VW_OUT_OF_MEMORY();
    char *from = *text;
    char *to = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool done = false;
    if (converter != (iconv_t)-1) {
        done = iconv(converter, &from, size, &to, &room) != (size_t)-1;
        iconv_close(converter);
    }
    free(*text);
    *text = converted;
    *size = (size_t)(to - converted);
    return done ? VW_OK
                : VW_FAIL(VW_ERROR_FORMAT, "cannot convert %s from UTF-16; save it as UTF-8", path);
}

static bool starts_with(const char *text, const char *start)
{
    return text[0] == start[0] && strncmp(text, start, strlen(start)) == 0;
}

static void normalise(char *text)
{
    const size_t count = sizeof REPLACEMENTS / sizeof *REPLACEMENTS;
    char *to = text;
    while (*text) {
        size_t i = 0;
        while (i < count && !starts_with(text, REPLACEMENTS[i].from))
            i++;
        if (i == count) {
            *to++ = *text++;
        } else {
            text += strlen(REPLACEMENTS[i].from);
            to = mempcpy(to, REPLACEMENTS[i].to, strlen(REPLACEMENTS[i].to));
        }
    }
    *to = '\0';
}

static vw_status read_text(FILE *file, const char *path, char **text)
{
    size_t size;
    VW_TRY(read_all(file, path, text, &size));
    if (starts_with(*text, "\xff\xfe") || starts_with(*text, "\xfe\xff"))
        VW_TRY(convert_utf16(path, text, &size));
    if (strlen(*text) != size)
        return VW_FAIL(VW_ERROR_FORMAT, "%s is not text: byte %zu is zero; save it as UTF-8", path,
                       strlen(*text) + 1);
    normalise(*text);
    return VW_OK;
}

vw_status vw_text_read(const char *path, char **text)
{
    *text = NULL;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return vw_file_error("open", path, errno);
    const vw_status status = read_text(file, path, text);
    fclose(file);
    if (status != VW_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
