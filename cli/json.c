#include "json.h"

#include "console.h"

#include <voxweld/io.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *cli_json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    char *ascii = value || !text ? NULL : strdup(text);
    if (ascii) {
        for (char *at = ascii; *at; at++)
            if ((unsigned char)*at > 127)
                *at = '?';
        value = json_string(ascii);
        free(ascii);
    }
    return value;
}

json_t *cli_json_number(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *cli_json_camera(const vw_camera *camera)
{
    if (camera->width == 0)
        return json_null();
    return json_pack("{si si sf sf sf sf}", "width", camera->width, "height", camera->height, "fx",
                     camera->fx, "fy", camera->fy, "cx", camera->cx, "cy", camera->cy);
}

bool cli_distorts(const double *terms)
{
    for (int i = 0; i < VW_DISTORTION_TERMS; i++)
        if (terms[i] != 0)
            return true;
    return false;
}

json_t *cli_json_distortion(const double *k)
{
    return cli_distorts(k) ? json_pack("[ffffffff]", k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7])
                           : json_null();
}

json_t *cli_json_push(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *cli_json_object(const cli_member *members, size_t count)
{
    json_t *object = json_object();
    bool whole = true;
    for (size_t i = 0; i < count; i++)
        whole &= json_object_set_new(object, members[i].key, members[i].value) == 0;
    if (whole)
        return object;
    json_decref(object);
    return NULL;
}

bool cli_json_write(const char *path, json_t *json)
{
    char *text = json ? json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) : NULL;
    json_decref(json);
    if (!text) {
        cli_error("out of memory for %s", path);
        return false;
    }
    const size_t length = strlen(text);
    text[length] = '\n'; /* in place of the terminator */
    const bool written = cli_check(vw_file_write(path, text, length + 1));
    free(text);
    return written;
}
