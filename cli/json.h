#ifndef VW_CLI_JSON_H
#define VW_CLI_JSON_H

#include <voxweld/source.h>

#include <jansson.h>

/* Null for null. JSON holds only UTF-8, where a path or a variable can hold any bytes. */
json_t *cli_json_text(const char *text);

/* Null unless it is finite. */
json_t *cli_json_number(double number);

/* Null if it has no size. */
json_t *cli_json_camera(const vw_camera *camera);

bool cli_distorts(const double *terms);

/* Null if there is none. */
json_t *cli_json_distortion(const double *k);

/* Appends, and takes over both. Gives no array if either is missing. */
json_t *cli_json_push(json_t *array, json_t *item);

typedef struct cli_member {
    const char *key;
    json_t *value;
} cli_member;

/* Takes over the values. Gives no object if memory ran out, for it or for one of them. */
json_t *cli_json_object(const cli_member *members, size_t count);

/* Takes over `json`, which is missing if memory ran out. Prints any error. */
bool cli_json_write(const char *path, json_t *json);

#endif
