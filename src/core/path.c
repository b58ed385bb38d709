#include "core/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

vw_status vw_path_join(const char *folder, const char *name, vw_path *path)
{
    if (name[0] == '/')
        folder = "";
    const bool needs_slash = folder[0] && !vw_name_ends_in(folder, strlen(folder), "/");
    const int length =
        snprintf(path->text, sizeof path->text, "%s%s%s", folder, needs_slash ? "/" : "", name);
    if (length < 0 || (size_t)length >= sizeof path->text)
        return vw_file_error("use the path", path->text, ENAMETOOLONG);
    return VW_OK;
}

bool vw_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool vw_path_find(const char *folder, const char *name, vw_path *path)
{
    const bool found = vw_path_join(folder, name, path) == VW_OK && vw_path_exists(path->text);
    if (!found)
        path->text[0] = '\0';
    return found;
}

bool vw_path_in_variable(const char *variable, const char *below, vw_path *path)
{
    const char *folder = getenv(variable);
    if (!folder || !*folder)
        return false;
    return (*below ? vw_path_join(folder, below, path) : vw_path_join("", folder, path)) == VW_OK;
}

bool vw_path_beside_program(const char *name, vw_path *path)
{
    vw_path program = {0};
    vw_path folder;
    return readlink("/proc/self/exe", program.text, sizeof program.text - 1) > 0 &&
           vw_path_folder(program.text, &folder) == VW_OK &&
           vw_path_join(folder.text, name, path) == VW_OK;
}

vw_status vw_path_folder(const char *path, vw_path *folder)
{
    VW_TRY(vw_path_join("", strchr(path, '/') ? path : "./", folder));
    char *slash = strrchr(folder->text, '/');
    slash[slash == folder->text] = '\0'; /* the root keeps its slash */
    return VW_OK;
}

vw_status vw_path_copy(const char *path, char **copy)
{
    *copy = strdup(path);
    return *copy ? VW_OK : VW_OUT_OF_MEMORY();
}

/* strverscmp() takes digits after a zero for a fraction, and so puts 010 before 9. */
int vw_name_compare(const char *a, const char *b)
{
    const char *left = a;
    const char *right = b;
    while (*left || *right) {
        size_t length = 1;
        if (strspn(left, VW_DIGITS) && strspn(right, VW_DIGITS)) {
            left += strspn(left, "0");
            right += strspn(right, "0");
            length = strspn(left, VW_DIGITS);
            if (length != strspn(right, VW_DIGITS))
                return length < strspn(right, VW_DIGITS) ? -1 : 1;
        }
        const int order = strncmp(left, right, length);
        if (order != 0)
            return order;
        left += length;
        right += length;
    }
    return strcmp(a, b);
}

bool vw_name_ends_in(const char *name, size_t length, const char *suffix)
{
    const size_t tail = strlen(suffix);
    return length >= tail && strncasecmp(name + length - tail, suffix, tail) == 0;
}
